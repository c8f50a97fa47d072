#include "models/tensix/compute/engine.h"

#include "models/tensix/compute/coprocessor.h"

namespace attnsim::tensix {

trace::ObjectId Engine::queue_object(const Processor& waiter) {
  if (queue_object_ == trace::kNone) {
    queue_object_ = world_.names.add({trace::ObjectKind::kResource, waiter.core().coord().name(),
                                      "room in the queue of the " + std::string(name_of(unit())) + " engine"});
  }
  return queue_object_;
}

void Engine::enqueue(Processor& processor, const Operation& operation) {
  feeder_ = &processor;
  Queued& queued = queue_.push_back();
  queued.operation = operation;
  queued.issued = processor.hart().time();
  queued.site = processor.origin().site;
  if (world_.options.check_ordering) {
    issue_clocks_.push_back() = processor.clock();
    processor.clock().advance();
  }
  if (queue_.size() == 1) wake();
}

void Engine::wake() {
  if (queue_.empty() || scheduled()) return;
  const Queued& first = queue_.front();
  const Cycle ready = coprocessor_.ready_at(first.operation);
  if (ready != kNever) world_.queue.schedule(*this, std::max(ready, std::max(first.issued, free_at_)));
}

void Engine::run() {
  const Queued& first = queue_.front();
  // The other engines leave what this one waits for alone, except for the vector unit, which two of them share.
  if (std::holds_alternative<VectorStep>(first.operation) && coprocessor_.ready_at(first.operation) > world_.now())
    return wake();
  if (world_.options.check_ordering) {
    clock_.join(issue_clocks_.front());
    issue_clocks_.pop_front();
  }
  const Cycle cycles = coprocessor_.execute(*this, first, {feeder_->agent(), first.site});
  free_at_ = world_.now() + cycles;
  busy_cycles_ += cycles;
  queue_.pop_front();
  coprocessor_.wake_engines();
  feeder_->poke();
}

}  // namespace attnsim::tensix
