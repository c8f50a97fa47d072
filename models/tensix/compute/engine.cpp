#include "models/tensix/compute/engine.h"

#include "models/tensix/compute/coprocessor.h"

namespace attnsim::tensix {

Engine::Engine(Coprocessor& coprocessor, World& world, AgentId agent)
    : Wakeable(calling<&Engine::run>),
      world_(world),
      coprocessor_(coprocessor),
      capacity_(world.spec.engines.queue_operations),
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

void Engine::issue(Queued& queued) {
  queued.issued = feeder_->hart().time();
  queued.site = feeder_->last_call();
  if (world_.check_ordering) note_clock(queued);
  if (queue_.size() == 1) start_when_ready();
}

[[gnu::noinline, gnu::flatten]] void Engine::note_clock(Queued& queued) {
  Clock& clock = feeder_->clock();
  queued.has_clock = unchanged_clock_ != std::pair(clock.joins(), clock.tick());
  if (queued.has_clock) append(issue_clocks_) = clock;
  clock.advance();
  unchanged_clock_ = {clock.joins(), clock.tick()};
}

void Engine::await_next() {
  const Queued& first = queue_.front();
  awaited_ = first.timing.needs;
  has_effect_ = first.has_effect;
  timing_ = first.timing;
  earliest_ = std::max(first.issued, free_at_);
}

[[gnu::noinline, gnu::flatten]] void Engine::start_when_ready() {
  await_next();
  wake(coprocessor_.readiness(), world_.queue);
}

[[gnu::noinline, gnu::flatten]] void Engine::take_effect(const Queued& queued) {
  if (world_.check_ordering && queued.has_clock) {
    clock_.join(issue_clocks_.front());
    issue_tick_ = issue_clocks_.front().tick();
    issue_clocks_.pop_front();
  } else if (world_.check_ordering) {
    clock_.join(feeder_->agent(), ++issue_tick_);
  }
  coprocessor_.execute(*this, operations_.front(), queued, {feeder_->agent(), queued.site});
  operations_.pop_front();
}

[[gnu::flatten]] void Engine::run() {
  Coprocessor& coprocessor = coprocessor_;
  EventQueue& queue = world_.queue;
  const Cycle now = queue.now();
  // What this engine waited for is normally still there. The exception is the vector unit, which another engine may
  // have taken.
  if (coprocessor.readiness().of(timing_.needs) > now) [[unlikely]]
    return start_when_ready();
  if (has_effect_) take_effect(queue_.front());
  coprocessor.take_time(timing_, now);
  free_at_ = now + timing_.busy;
  busy_cycles_ += timing_.busy;
  queue_.pop_front();
  const bool has_more = !queue_.empty();
  if (has_more) await_next();
  coprocessor.wake_engines(queue);
  if (!has_more) coprocessor.announce_if_idle();
  feeder_->poke();
}

}  // namespace attnsim::tensix
