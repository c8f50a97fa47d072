#include "models/tensix/compute/engine.h"

#include "models/tensix/compute/coprocessor.h"

namespace attnsim::tensix {

[[gnu::noinline]] trace::ObjectId Engine::queue_object(const Processor& waiter) {
  if (queue_object_ == trace::kNone) [[unlikely]] {
    queue_object_ = world_.names.add({trace::ObjectKind::kResource, waiter.core().coord().name(),
                                      "room in the queue of the " + std::string(name_of(unit())) + " engine"});
  }
  return queue_object_;
}

void Engine::issue(Processor& processor, Queued& queued) {
  feeder_ = &processor;
  queued.issued = processor.hart().time();
  queued.site = processor.last_call();
  if (world_.options.check_ordering) {
    issue_clocks_.push_back() = processor.clock();
    processor.clock().advance();
  }
  if (queue_.size() > 1) return;
  await_next();
  wake();
}

void Engine::await_next() {
  awaited_ = queue_.front().needs;
  earliest_ = std::max(queue_.front().issued, free_at_);
}

[[gnu::flatten]] void Engine::run() {
  const Queued& first = queue_.front();
  // The other engines leave what this one waits for alone, except for the vector unit, which two of them share.
  if (first.needs[0] == Need::kVectorUnit && readiness_.of(first.needs) > world_.now()) {
    await_next();
    return wake();
  }
  if (world_.options.check_ordering) {
    clock_.join(issue_clocks_.front());
    issue_clocks_.pop_front();
  }
  const Cycle cycles = coprocessor_.execute(*this, first, {feeder_->agent(), first.site});
  free_at_ = world_.now() + cycles;
  busy_cycles_ += cycles;
  queue_.pop_front();
  if (!queue_.empty()) await_next();
  coprocessor_.wake_engines();
  feeder_->poke();
}

}  // namespace attnsim::tensix
