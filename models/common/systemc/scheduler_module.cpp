#include "models/common/systemc/scheduler_module.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace attnsim {

using sc_core::sc_time;

SchedulerModule::SchedulerModule(const sc_core::sc_module_name& name, EventQueue& queue, Run run)
    : sc_module(name),
      queue_(queue),
      run_(std::move(run)),
      ticks_per_cycle_(sc_time(1, sc_core::SC_SEC).value() / (run_.clock_mhz * 1e6L)) {
  SC_METHOD(advance);
  sensitive << due_;
}

sc_time SchedulerModule::time_of(Cycle cycle) const {
  // SystemC's time ends after some months. A run that is longer still goes on in delta cycles.
  constexpr long double kLastTick = 0x1p62L;
  return sc_time::from_value(std::llround(std::min(cycle * ticks_per_cycle_, kLastTick)));
}

Cycle SchedulerModule::cycle_at(const sc_time& time) const {
  const auto cycle = static_cast<Cycle>(time.value() / ticks_per_cycle_);
  return time_of(cycle) < time ? cycle + 1 : cycle;
}

sc_time SchedulerModule::time_until(Cycle cycle) const {
  return std::max(time_of(cycle), sc_core::sc_time_stamp()) - sc_core::sc_time_stamp();
}

void SchedulerModule::expect_answers(std::uint64_t count, const sc_time& patience) {
  expected_answers_ += count;
  patience_ = std::max(patience_, patience);
}

void SchedulerModule::note_answer() {
  --expected_answers_;
  plan_next_step();
}

void SchedulerModule::wake(Wakeable& done) {
  if (has_ended_) return;
  queue_.schedule(done, cycle_at(sc_core::sc_time_stamp()));
  plan_next_step();
}

void SchedulerModule::fail(std::exception_ptr failure) {
  if (has_ended_) return;
  failure_ = std::move(failure);
  queue_.stop();
  end_at(queue_.now());
}

void SchedulerModule::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

void SchedulerModule::advance() try {
  const std::optional<Cycle> next = queue_.next_cycle();
  if (has_begun_ && (!next || *next > run_.last_cycle)) return end_at(run_.end());
  guard ? guard([this] { work(); }) : work();
  plan_next_step();
} catch (...) {
  fail(std::current_exception());
}

void SchedulerModule::work() {
  const Cycle first = has_begun_ ? *queue_.next_cycle() : Cycle{0};
  if (!std::exchange(has_begun_, true)) run_.begin();
  queue_.run_through(std::min(run_.last_cycle, first + lookahead_));
}

void SchedulerModule::plan_next_step() {
  if (has_ended_) return;
  const std::optional<Cycle> next = queue_.next_cycle();
  const bool awaits_answer = expected_answers_ > 0 && !queue_.stopped();
  due_.cancel();
  if (next && (*next <= run_.last_cycle || awaits_answer)) return due_.notify(time_until(*next));
  due_.notify(awaits_answer ? patience_ : sc_core::SC_ZERO_TIME);
}

void SchedulerModule::end_at(Cycle cycle) {
  has_ended_ = true;
  end_time_ = time_of(cycle);
  due_.cancel();
  ended_.notify(time_until(cycle));
}

}  // namespace attnsim

/// libsystemc refers to this, but attnsim's programs have their own main. A user's sc_main takes its place.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char** /*argv*/) { return 1; }
