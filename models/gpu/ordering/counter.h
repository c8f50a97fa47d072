// A word of global memory that atomics count in, and the order that it carries from CTA to CTA.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/gpu/ordering/waiter.h"

namespace attnsim::gpu {

class Counter {
 public:
  std::int32_t value() const { return levels_.back().value; }

  /// An atomic that releases and acquires: `known` goes into the counter, and learns of every earlier addition.
  /// It wakes every sleeper, to look at the value again.
  void add(std::int32_t amount, Knowledge& known) {
    released_.learn(known.for_other_ctas());
    known.learn(released_);
    for (Waiter* sleeper : std::exchange(sleepers_, {})) sleeper->wake(nullptr);
    const auto sum = static_cast<std::int32_t>(std::int64_t{value()} + amount);
    const auto level = std::ranges::lower_bound(levels_, sum, {}, &Level::value);
    if (level == levels_.end()) return levels_.push_back({sum, released_});
    level->value = sum;
    levels_.erase(level + 1, levels_.end());
  }

  void wake_at_change(Waiter& waiter) { sleepers_.push_back(&waiter); }
  /// Orders a wait that has seen the counter at `at_least` or above. `known` learns only of the additions that the wait
  /// needed, since the kernel cannot rely on later ones.
  void acquire(std::int32_t at_least, Knowledge& known) const {
    known.learn(std::ranges::lower_bound(levels_, at_least, {}, &Level::value)->released);
  }

 private:
  /// A value, and what had been released when the counter last rose to it or past it.
  struct Level {
    std::int32_t value = 0;
    ChipKnowledge released;
  };

  std::vector<Level> levels_ = std::vector<Level>(1);  ///< Rising, up to the present value.
  ChipKnowledge released_;
  std::vector<Waiter*> sleepers_;
};

}  // namespace attnsim::gpu
