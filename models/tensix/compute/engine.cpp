#include "models/tensix/compute/engine.h"

#include "models/tensix/compute/coprocessor.h"

namespace attnsim::tensix {

Engine::Engine(Coprocessor& coprocessor, const Readiness& readiness, World& world, AgentId agent)
    : Task(calling<&Engine::run>),
      capacity_(world.spec.engines.queue_operations),
      readiness_(readiness),
      world_(world),
      coprocessor_(coprocessor),
      clock_(agent) {}

void Engine::attach(Processor& feeder) {
  feeder_ = &feeder;
  is_watched_ = !world_.timing_only || world_.check_ordering || world_.tracing();
}

trace::ObjectId Engine::queue_object() {
  if (queue_object_ == trace::kNone) {
    queue_object_ = world_.names.add({trace::ObjectKind::kResource, feeder_->core().coord().name(),
                                      "room in the queue of the " + std::string(name_of(unit())) + " engine"});
  }
  return queue_object_;
}

[[gnu::noinline, gnu::flatten]] void Engine::issue(Queued& queued) {
  queued.issued = feeder_->hart().time();
  queued.site = feeder_->last_call();
  if (world_.check_ordering) {
    issue_clocks_.push_back() = feeder_->clock();
    feeder_->clock().advance();
  }
  if (queue_.size() > 1) return;
  await_next();
  wake();
}

void Engine::await_next() {
  awaited_ = queue_.front().timing.needs;
  earliest_ = std::max(queue_.front().issued, free_at_);
}

[[gnu::noinline, gnu::flatten]] void Engine::take_effect(const Queued& queued) {
  if (world_.check_ordering) {
    clock_.join(issue_clocks_.front());
    issue_clocks_.pop_front();
  }
  coprocessor_.execute(*this, operations_.front(), queued, {feeder_->agent(), queued.site});
  operations_.pop_front();
}

[[gnu::flatten]] void Engine::run() {
  const Queued& first = queue_.front();
  const Cycle now = world_.now();
  // The other engines leave what this one waits for alone, except for the vector unit, which two of them share.
  if (readiness_.of(first.timing.needs) > now) [[unlikely]] {
    await_next();
    return wake();
  }
  if (first.has_effect) take_effect(first);
  coprocessor_.take_time(first.timing, now);
  free_at_ = now + first.timing.busy;
  busy_cycles_ += first.timing.busy;
  queue_.pop_front();
  if (!queue_.empty()) await_next();
  coprocessor_.wake_engines();
  feeder_->poke();
}

}  // namespace attnsim::tensix
