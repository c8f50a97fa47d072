// An in-order queue of tile operations, fed by one TRISC.
#pragma once

#include <bit>
#include <boost/circular_buffer.hpp>

#include "models/tensix/compute/operation_timing.h"
#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class Engine final : public Wakeable {
 public:
  struct Queued {
    Cycle issued;
    Timing timing;
    trace::SiteId site;
    bool has_effect;  ///< False if the operation only takes time. Then no Operation is kept for it.
    bool has_clock;   ///< False if the TRISC's clock had only ticked since the operation before.
  };

  Engine(Coprocessor& coprocessor, World& world, AgentId agent);

  void attach(Processor& feeder);
  bool has_room() const { return queue_.size() < capacity_; }
  /// The object that traces show a processor waiting for when this queue is full.
  trace::ObjectId queue_object();

  /// Queues an operation. `describe(step)` fills it in, in place, and returns its Timing.
  template <typename Step, typename Describe>
  void enqueue(Describe describe) {
    Queued& queued = append(queue_);
    queued.has_effect = kAlwaysHasEffect<Step> || is_watched_;
    Step unkept{};
    queued.timing = describe(queued.has_effect ? append(operations_).template emplace<Step>() : unkept);
    issue(queued);
  }
  /// Schedules the next operation if what it needs is now on its way.
  void wake(const Readiness& readiness, EventQueue& queue) {
    const Cycle ready = readiness.of(awaited_);
    if (ready == kNever) return;
    awaited_ = {Need::kImpossible};
    queue.schedule_in(*this, std::max({ready, earliest_, queue.now()}) - queue.now());
  }

  /// The operation that starts next; null when the engine is idle.
  const Queued* next() const { return queue_.empty() ? nullptr : &queue_.front(); }
  Unit unit() const { return unit_of(clock_.owner()); }
  Clock& clock() { return clock_; }
  const Clock& clock() const { return clock_; }
  Cycle free_at() const { return free_at_; }
  Cycle busy_cycles() const { return busy_cycles_; }

 private:
  /// Queues are enlarged when they are full, since one call may add a whole block of operations.
  template <typename Item>
  static Item& append(boost::circular_buffer<Item>& items) {
    if (items.full()) [[unlikely]]
      items.set_capacity(std::bit_ceil(items.size() + 1));
    items.push_back();
    return items.back();
  }

  void run();
  void issue(Queued& queued);
  void note_clock(Queued& queued);
  void await_next();
  void start_when_ready();
  void take_effect(const Queued& queued);

  World& world_;
  Coprocessor& coprocessor_;
  Processor* feeder_ = nullptr;
  std::uint32_t capacity_;
  trace::ObjectId queue_object_ = trace::kNone;
  bool is_watched_ = false;  ///< Values are computed, ordering is checked or a trace is written.

  // The queue and its timing.
  Needs awaited_ = {Need::kImpossible};  ///< What the next operation needs, until it is scheduled.
  bool has_effect_ = false;              ///< The next operation's, copied from the queue.
  Timing timing_;                        ///< The next operation's, copied from the queue.
  Cycle earliest_ = 0;                   ///< When the next operation could start if it needed nothing.
  Cycle free_at_ = 0;
  Cycle busy_cycles_ = 0;
  boost::circular_buffer<Queued> queue_;
  boost::circular_buffer<Operation> operations_;  ///< One for each in `queue_` that has an effect.

  // For the check of ordering.
  Clock clock_;
  boost::circular_buffer<Clock> issue_clocks_;  ///< The TRISC's clock at issue, for each in `queue_` that has one.
  /// The TRISC's count of joins and its tick after an issue, which tell whether its clock must be copied again.
  std::optional<std::pair<std::uint32_t, std::uint32_t>> unchanged_clock_;
  std::uint32_t issue_tick_ = 0;  ///< The TRISC's tick at the issue of the operation that started last.
};

}  // namespace attnsim::tensix
