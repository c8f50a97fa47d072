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
    bool has_clock;   ///< The TRISC had learnt something since the last. If not, its clock is one tick on.
  };

  Engine(Coprocessor& coprocessor, World& world, AgentId agent);

  void attach(Processor& feeder);
  void add_to(Footprint& footprint) const;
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
  void wake(const Readiness& readiness, EventQueue& queue) {
    const Cycle ready = readiness.of(awaited_);
    if (ready == kNever) return;
    awaited_ = {Need::kImpossible};
    queue.schedule_in(*this, std::max({ready, earliest_, queue.now()}) - queue.now());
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
  void note_clock(Queued& queued);
  void await_next();
  void start_when_ready();
  void take_effect(const Queued& queued);

  // Of the next operation. They are copied out of the queue to share the task's cache line.
  Needs awaited_ = {Need::kImpossible};  ///< Until it is scheduled.
  bool has_effect_ = false;
  Timing timing_;
  Cycle earliest_ = 0;  ///< At which it could start if it needed nothing.

  World& world_;
  Coprocessor& coprocessor_;
  Processor* feeder_ = nullptr;
  std::uint32_t capacity_;
  bool is_watched_ = false;  ///< Values are computed, ordering is checked or a trace is written.
  Ring<Queued> queue_;
  Cycle free_at_ = 0;
  Cycle busy_cycles_ = 0;
  Ring<Operation> operations_;
  Clock clock_;
  // The TRISC's clock at each operation's issue, if ordering is checked.
  Ring<Clock> issue_clocks_;
  std::optional<std::pair<std::uint32_t, std::uint32_t>> unchanged_clock_;  ///< Its joins and tick after the last.
  std::uint32_t issue_tick_ = 0;                                            ///< Of the operation that started last.
  trace::ObjectId queue_object_ = trace::kNone;
};

}  // namespace attnsim::tensix
