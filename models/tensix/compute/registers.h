// The registers through which the three engines hand tiles to each other.
#pragma once

#include <bit>
#include <vector>

#include "models/common/event_queue.h"
#include "models/common/ordering/clock.h"
#include "models/tensix/compute/operations.h"

namespace attnsim::tensix {

/// When each need is met; kNever while that is up to another engine.
class Readiness {
 public:
  Readiness() { (*this)[Need::kImpossible] = kNever; }

  Cycle& operator[](Need need) { return at_[static_cast<std::size_t>(need)]; }
  Cycle of(Needs needs) const {
    return std::max(at_[static_cast<std::size_t>(needs[0])], at_[static_cast<std::size_t>(needs[1])]);
  }

 private:
  std::array<Cycle, static_cast<std::size_t>(Need::kImpossible) + 1> at_{};
};

/// One or two units that a producer fills and a consumer frees, each taking them in turn.
template <typename Contents>
class Handover {
 public:
  struct Unit {
    Contents contents;
    Clock clock;  ///< The producer's.
  };

  /// It keeps the two cycles up to date: when the producer may go on, and when the consumer may.
  Handover(Cycle& free_at, Cycle& full_at) : free_at_(free_at), full_at_(full_at) {}

  void reset(std::size_t count) {
    units_ = {};
    last_ = count - 1;
    produced_ = consumed_ = 0;
    free_since_.fill(0);
    full_since_.fill(kNever);
    publish();
  }

  Unit& producer_side() { return units_[produced_]; }
  Unit& consumer_side() { return units_[consumed_]; }

  void fill(Cycle when) {
    full_since_[produced_] = when;
    free_since_[produced_] = kNever;
    produced_ ^= last_;
    publish();
  }
  void free(Cycle when) {
    free_since_[consumed_] = when;
    full_since_[consumed_] = kNever;
    consumed_ ^= last_;
    publish();
  }

 private:
  void publish() {
    free_at_ = free_since_[produced_];
    full_at_ = full_since_[consumed_];
  }

  std::array<Cycle, 2> free_since_{};
  std::array<Cycle, 2> full_since_{};
  Cycle& free_at_;
  Cycle& full_at_;
  std::uint16_t produced_ = 0;
  std::uint16_t consumed_ = 0;
  std::uint16_t last_ = 0;
  std::array<Unit, 2> units_;
};

struct SrcBank {
  Tile* tile = nullptr;
  std::uint32_t rows = kTileSide;  ///< The others are zero.
};

/// The tiles of one Dst section. Releasing it clears them, which is done when each is next touched.
class DstSection {
 public:
  bool is_clear(std::uint32_t slot) const { return ((written_ >> slot) & 1U) == 0; }

  void clear(Recycler<Tile>& pool) {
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
};

}  // namespace attnsim::tensix
