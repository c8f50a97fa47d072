// The registers through which the three engines hand tiles to each other.
#pragma once

#include <limits>
#include <vector>

#include "models/common/numbers/tile.h"
#include "models/common/ordering/clock.h"
#include "traces/event.h"

namespace attnsim::tensix {

inline constexpr Cycle kNever = std::numeric_limits<Cycle>::max();

/// One or two units that a producer fills and a consumer frees, each taking them in turn.
template <typename Contents>
class Handover {
 public:
  struct Unit {
    Contents contents;
    Clock clock;  ///< The producer's.
  };

  explicit Handover(std::size_t count, const Contents& contents = {})
      : last_(count - 1), units_(count, Unit{contents}) {}

  Unit& producer_side() { return units_[produced_]; }
  Unit& consumer_side() { return units_[consumed_]; }
  /// When that side may go on; kNever while it waits for the other.
  Cycle free_at() const { return full_[produced_] ? kNever : since_[produced_]; }
  Cycle full_at() const { return full_[consumed_] ? since_[consumed_] : kNever; }

  void fill(Cycle when) { flip(produced_, true, when); }
  void free(Cycle when) { flip(consumed_, false, when); }

 private:
  void flip(std::uint8_t& index, bool full, Cycle when) {
    full_[index] = full;
    since_[index] = when;
    index ^= last_;
  }

  std::array<Cycle, 2> since_{};
  std::array<bool, 2> full_{};
  std::uint8_t produced_ = 0;
  std::uint8_t consumed_ = 0;
  std::uint8_t last_;
  std::vector<Unit> units_;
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
