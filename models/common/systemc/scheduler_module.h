// Runs a chip's EventQueue as one SystemC process, on the chip's real clock.
//
// The process sleeps until the next cycle with work. Waking hundreds of processors from it is several times cheaper
// than an SC_THREAD for each, and fixes the order within a cycle. While nothing outside can act on the chip, the queue
// runs ahead of SystemC's time, as in TLM-2.0's temporal decoupling.
#pragma once

#include <exception>
#include <functional>
#include <systemc>

#include "models/common/schedule/event_queue.h"

namespace attnsim {

class SchedulerModule final : public sc_core::sc_module {
 public:
  struct Run {
    double clock_mhz;
    Cycle last_cycle;             ///< Work after this cycle is left undone.
    std::function<void()> begin;  ///< Queues the first work, at time 0.
    std::function<Cycle()> end;   ///< Called when no work is left to do. Returns the length of the run.
  };

  /// If set, each stretch of work is run by calling this with it. It may stop the queue.
  std::function<void(const std::function<void()>& work)> guard;

  SchedulerModule(const sc_core::sc_module_name& name, EventQueue& queue, Run run);
  const char* kind() const override { return "attnsim_scheduler"; }

  /// When a cycle starts. Each time is rounded by itself, so that a period of no whole number of ticks does not drift.
  sc_core::sc_time time_of(Cycle cycle) const;
  /// The first cycle that starts at or after `time`.
  Cycle cycle_at(const sc_core::sc_time& time) const;

  /// From now on each cycle runs at its own SystemC time.
  void keep_in_step() { lookahead_ = 0; }
  /// Answers from outside are due, so an empty queue does not end the run until `patience` has passed with no news.
  /// The scheduler must be in step.
  void expect_answers(std::uint64_t count, const sc_core::sc_time& patience);
  /// An expected answer has come.
  void note_answer();
  /// Schedules `done` from another SystemC process, for the next cycle to start.
  void wake(Wakeable& done);
  /// Ends the run with an error. Work that throws does the same.
  void fail(std::exception_ptr failure);

  /// Notified once, at the time of the run's last cycle.
  const sc_core::sc_event& ended() const { return ended_; }
  bool has_ended() const { return has_ended_ && sc_core::sc_time_stamp() >= end_time_; }
  bool has_failed() const { return failure_ != nullptr; }
  /// Throws what the run failed with, if anything. SystemC would have made a report of it and lost its type.
  void rethrow_failure() const;

 private:
  using SC_CURRENT_USER_MODULE = SchedulerModule;

  void advance();
  void work();
  void plan_next_step();
  void end_at(Cycle cycle);
  sc_core::sc_time time_until(Cycle cycle) const;

  EventQueue& queue_;
  Run run_;
  long double ticks_per_cycle_;
  Cycle lookahead_ = 65535;
  std::uint64_t expected_answers_ = 0;
  sc_core::sc_time patience_;

  bool has_begun_ = false;
  bool has_ended_ = false;
  sc_core::sc_time end_time_;
  std::exception_ptr failure_;
  sc_core::sc_event due_{"due"};
  sc_core::sc_event ended_{"ended"};
};

}  // namespace attnsim
