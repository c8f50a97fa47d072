// The registers through which the three engines hand tiles to each other.
#pragma once

#include <bit>
#include <vector>

#include "models/common/schedule/recycler.h"
#include "models/tensix/compute/operations.h"

namespace attnsim::tensix {

/// One or two units that a producer fills and a consumer frees, each taking them in turn. Readiness says when.
template <typename Unit>
class Handover {
 public:
  void reset(std::size_t count) {
    units_ = {};
    last_ = count - 1;
    produced_ = consumed_ = 0;
  }

  Unit& producer_side() { return units_[produced_]; }
  Unit& consumer_side() { return units_[consumed_]; }
  void fill() { produced_ ^= last_; }
  void free() { consumed_ ^= last_; }

 private:
  std::uint16_t produced_ = 0;
  std::uint16_t consumed_ = 0;
  std::uint16_t last_ = 0;
  std::array<Unit, 2> units_;
};

struct SrcBank {
  Tile* tile = nullptr;
  std::uint32_t rows = kTileSide;  ///< The rows below these are zero.
};

/// The tiles of one Dst section. Releasing it clears them, which is done when each is next touched.
class DstSection {
 public:
  bool is_clear(std::uint32_t slot) const { return ((written_ >> slot) & 1U) == 0; }

  bool is_finite(std::uint32_t slot) const { return ((non_finite_ >> slot) & 1U) == 0; }
  void set_finite(std::uint32_t slot, bool finite) {
    non_finite_ = (non_finite_ & ~(std::uint64_t{1} << slot)) | std::uint64_t{!finite} << slot;
  }
  bool holds_reduction() const { return holds_reduction_; }
  void note_reduction() { holds_reduction_ = true; }

  void clear(Recycler<Tile>& pool) {
    non_finite_ = 0;
    holds_reduction_ = false;
    for (; written_ != 0; written_ &= written_ - 1) pool.give_back(*tiles_[std::countr_zero(written_)]);
  }

  Tile& at(std::uint32_t slot, Recycler<Tile>& pool) {
    if (!is_clear(slot)) return *tiles_[slot];
    if (slot >= tiles_.size()) tiles_.resize(slot + 1);
    written_ |= std::uint64_t{1} << slot;
    tiles_[slot] = &pool.take();
    tiles_[slot]->values.fill(0);
    tiles_[slot]->undefined.fill(0);
    return *tiles_[slot];
  }

 private:
  std::vector<Tile*> tiles_;
  std::uint64_t written_ = 0;
  std::uint64_t non_finite_ = 0;
  bool holds_reduction_ = false;
};

}  // namespace attnsim::tensix
