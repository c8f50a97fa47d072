// An in-order queue of tile operations, fed by one TRISC.
#pragma once

#include "models/common/prefetch.h"
#include "models/common/ring.h"
#include "models/tensix/compute/registers.h"
#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class Engine final : public Task {
 public:
  struct alignas(64) Queued {
    Operation operation;
    Cycle issued;
    trace::SiteId site;
    Needs needs;
  };

  Engine(Coprocessor& coprocessor, const Readiness& readiness, World& world, AgentId agent)
      : Task(calling<&Engine::run>),
        capacity_(world.spec.engines.queue_operations),
        readiness_(readiness),
        world_(world),
        coprocessor_(coprocessor),
        clock_(agent) {}

  bool has_room() const { return queue_.size() < capacity_; }
  /// What a processor that finds no room waits for.
  trace::ObjectId queue_object(const Processor& waiter);
  template <typename Step>
  void enqueue(Processor& processor, const Step& step) {
    Queued& queued = queue_.push_back();
    queued.operation.emplace<Step>(step);
    queued.needs = needs_of(step);
    issue(processor, queued);
  }
  /// Another engine has freed or filled something.
  void wake() {
    const Cycle ready = readiness_.of(awaited_);
    if (ready == kNever) return;
    awaited_ = {Need::kImpossible};
    prefetch(&queue_[1], 1);
    prefetch(&queue_[2], 1);
    if (!issue_clocks_.empty()) prefetch(&issue_clocks_[1], sizeof(Clock) + 8);
    world_.queue.schedule(*this, std::max(ready, earliest_));
  }
  void run();

  /// Null when idle.
  const Queued* next() const { return queue_.empty() ? nullptr : &queue_.front(); }
  Unit unit() const { return unit_of(clock_.owner()); }
  Clock& clock() { return clock_; }
  const Clock& clock() const { return clock_; }
  Cycle free_at() const { return free_at_; }
  Cycle busy_cycles() const { return busy_cycles_; }

 private:
  void issue(Processor& processor, Queued& queued);
  void await_next();

  Needs awaited_ = {Need::kImpossible};  ///< The next operation's, until that is scheduled.
  std::uint32_t capacity_;
  const Readiness& readiness_;
  Cycle earliest_ = 0;  ///< At which the next operation could start if it needed nothing.
  World& world_;
  Coprocessor& coprocessor_;
  Ring<Queued> queue_;
  Processor* feeder_ = nullptr;
  Cycle free_at_ = 0;
  Cycle busy_cycles_ = 0;
  Clock clock_;
  Ring<Clock> issue_clocks_;  ///< The TRISC's, beside `queue_`; empty unless ordering is checked.
  trace::ObjectId queue_object_ = trace::kNone;
};

}  // namespace attnsim::tensix
