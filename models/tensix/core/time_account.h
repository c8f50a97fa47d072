// Splits one processor's time into work and the kinds of waiting, over all its launches.
#pragma once

#include <numeric>
#include <utility>

#include "models/common/schedule/event_queue.h"
#include "models/tensix/core/wait.h"

namespace attnsim::tensix {

class TimeAccount {
 public:
  void begin_launch(Cycle now) { launched_at_ = now; }
  void end_launch(Cycle now) { earlier_launches_ += now - launched_at_; }

  /// When the open wait began; kNever if there is none.
  Cycle waiting_since() const { return waiting_since_; }
  bool is_waiting() const { return waiting_since_ != kNever; }
  /// Does nothing if a wait is open.
  void begin_wait(Cycle now) { waiting_since_ = std::min(waiting_since_, now); }
  /// Books the open wait, if there is one, and returns its length.
  Cycle end_wait(Activity activity, Cycle now) {
    const Cycle cycles = now - std::min(std::exchange(waiting_since_, kNever), now);
    waited_[static_cast<std::size_t>(activity)] += cycles;
    return cycles;
  }

  /// The split up to `end`. An open wait counts as `activity`.
  TimeSplit split(Cycle end, Activity activity) const {
    TimeSplit all = waited_;
    if (is_waiting()) all.at(static_cast<std::size_t>(activity)) += end - waiting_since_;
    all[0] = earlier_launches_ + end - launched_at_ - std::accumulate(all.begin(), all.end(), Cycle{0});
    return all;
  }

  Cycle input_wait = 0;  ///< The part of the buffer wait that was for pages which a data mover fills.

 private:
  Cycle waiting_since_ = kNever;
  TimeSplit waited_{};
  Cycle launched_at_ = 0;
  Cycle earlier_launches_ = 0;
};

}  // namespace attnsim::tensix
