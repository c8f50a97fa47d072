// An in-order queue of tile operations, fed by one TRISC.
#pragma once

#include "models/common/ring.h"
#include "models/tensix/compute/operation_timing.h"
#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class alignas(64) Engine final : public Task {
 public:
  struct alignas(32) Queued {
    Cycle issued;
    Timing timing;
    trace::SiteId site;
    bool has_effect;  ///< If it only takes time, its Operation is not kept.
  };

  Engine(Coprocessor& coprocessor, const Readiness& readiness, World& world, AgentId agent);

  void attach(Processor& feeder);
  void warm_up() const { prefetch_for_later(queue_.slots()); }
  bool has_room() const { return queue_.size() < capacity_; }
  /// What a processor that finds no room waits for.
  trace::ObjectId queue_object();

  /// `describe(step)` fills in the operation where it lies, and returns its Timing.
  template <typename Step, typename Describe>
  void enqueue(Describe describe) {
    Queued& queued = queue_.push_back();
    queued.has_effect = kAlwaysHasEffect<Step> || is_watched_;
    Step unkept{};
    queued.timing = describe(queued.has_effect ? operations_.push_back().emplace<Step>() : unkept);
    issue(queued);
  }
  /// Another engine has freed or filled something.
  void wake() {
    const Cycle ready = readiness_.of(awaited_);
    if (ready == kNever) return;
    awaited_ = {Need::kImpossible};
    world_.queue.schedule_in(*this, std::max({ready, earliest_, world_.now()}) - world_.now());
  }

  /// Null when idle.
  const Queued* next() const { return queue_.empty() ? nullptr : &queue_.front(); }
  Unit unit() const { return unit_of(clock_.owner()); }
  Clock& clock() { return clock_; }
  const Clock& clock() const { return clock_; }
  Cycle free_at() const { return free_at_; }
  Cycle busy_cycles() const { return busy_cycles_; }

 private:
  void run();
  void issue(Queued& queued);
  void await_next();
  void take_effect(const Queued& queued);

  Needs awaited_ = {Need::kImpossible};  ///< The next operation's, until that is scheduled.
  bool is_watched_ = false;              ///< Values are computed, ordering is checked or a trace is written.
  std::uint32_t capacity_;
  const Readiness& readiness_;
  Cycle earliest_ = 0;  ///< At which the next operation could start if it needed nothing.
  World& world_;
  Coprocessor& coprocessor_;
  Processor* feeder_ = nullptr;
  Ring<Queued> queue_;
  Cycle free_at_ = 0;
  Cycle busy_cycles_ = 0;
  Ring<Operation> operations_;
  Clock clock_;
  Ring<Clock> issue_clocks_;  ///< The TRISC's, beside `queue_`; empty unless ordering is checked.
  trace::ObjectId queue_object_ = trace::kNone;
};

}  // namespace attnsim::tensix
