// The registers through which the three engines hand tiles to each other.
#pragma once

#include <vector>

#include "models/common/numbers/tile.h"
#include "models/common/ordering/clock.h"
#include "traces/event.h"

namespace attnsim::tensix {

/// Units that a producer fills and a consumer frees, each taking them in turn.
template <typename Contents>
class Handover {
 public:
  struct Unit {
    Contents contents;
    bool full = false;
    Cycle since = 0;  ///< When it becomes full, or free.
    Clock clock;
  };

  explicit Handover(std::size_t count, const Contents& contents = {}) : units_(count, Unit{contents}) {}

  Unit& producer_side() { return units_[produced_]; }
  Unit& consumer_side() { return units_[consumed_]; }

  void fill(Cycle when, Clock clock) {
    producer_side().clock = std::move(clock);
    flip(produced_, true, when);
  }
  void free(Cycle when) { flip(consumed_, false, when); }

 private:
  void flip(std::size_t& index, bool full, Cycle when) {
    units_[index].full = full;
    units_[index].since = when;
    index = index + 1 == units_.size() ? 0 : index + 1;
  }

  std::vector<Unit> units_;
  std::size_t produced_ = 0;
  std::size_t consumed_ = 0;
};

/// The tiles of one Dst section. Releasing it clears them, which is done when each is next touched.
class DstSection {
 public:
  bool is_clear(std::uint32_t slot) const { return ((written_ >> slot) & 1U) == 0; }
  void clear() { written_ = 0; }

  Tile& at(std::uint32_t slot) {
    if (is_clear(slot)) tiles_[slot] = {};
    written_ |= std::uint64_t{1} << slot;
    return tiles_[slot];
  }
  void resize(std::uint32_t slots) { tiles_.resize(slots); }

 private:
  std::vector<Tile> tiles_;
  std::uint64_t written_ = 0;
};

}  // namespace attnsim::tensix
