#pragma once

#include <exception>
#include <systemc>

#include "models/common/schedule/event_queue.h"

namespace attnsim {

/// Lets SystemC run an EventQueue: one method process that sleeps until the next cycle with work. Waking hundreds of
/// processors from it is several times cheaper than an SC_THREAD each, and fixes the order within a cycle.
/// A cycle is one nanosecond of SystemC time, whatever the chip's clock.
class SchedulerModule final : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(SchedulerModule);
  SchedulerModule(const sc_core::sc_module_name& name, EventQueue& queue) : sc_module(name), queue_(queue) {
    SC_METHOD(advance);
  }

  /// Runs until no work is left at or before `last`. Rethrows what a task threw. Once per process.
  void run(Cycle last) {
    last_ = last;
    sc_core::sc_start();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// As in TLM-2.0's temporal decoupling, one activation runs this many cycles ahead of SystemC's time.
  static constexpr Cycle kQuantum = 1024;

  void advance() {
    const Cycle woken = due_;
    try {
      queue_.run_through(std::min(last_, woken + kQuantum - 1));
    } catch (...) {
      // SystemC would turn the exception into a report and lose its type.
      failure_ = std::current_exception();
      return;
    }
    const std::optional<Cycle> next = queue_.next_cycle();
    if (!next || *next > last_) {
      next_trigger(never_);
      return;
    }
    next_trigger(sc_core::sc_time::from_value((*next - woken) * ticks_per_cycle_));
    due_ = *next;
  }

  EventQueue& queue_;
  Cycle due_ = 0;
  Cycle last_ = kNever;
  std::uint64_t ticks_per_cycle_ = sc_core::sc_time(1, sc_core::SC_NS).value();
  sc_core::sc_event never_;
  std::exception_ptr failure_;
};

}  // namespace attnsim
