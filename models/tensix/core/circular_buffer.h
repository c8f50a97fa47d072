// The shared half of a circular buffer: the two page totals, and the ordering that pushes and pops carry.
// Each processor keeps its own pointers (see buffer_calls.h).
#pragma once

#include <boost/circular_buffer.hpp>

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

/// The sizes and format of a circular buffer, as its calls use them.
struct BufferShape {
  std::uint32_t pages;
  std::uint32_t page_bytes;
  std::uint32_t limit;  ///< The address of its end.
  std::uint16_t tile_bytes;
  DataFormat data;
  std::uint8_t rows;
};

/// A wait or reserve that has passed.
struct Grant {
  std::uint64_t pages_end = 0;  ///< The end of the granted pages, counted over all laps of the buffer.
  std::uint32_t tick = 0;
  std::uint32_t times = 0;  ///< How often in a row its source line has asked for these same pages.
  Origin origin;

  void renew(std::uint64_t end, const Clock& clock, Origin asking) {
    *this = {end, clock.tick(), end == pages_end && asking.site == origin.site ? times + 1 : 1, asking};
  }
};

class CircularBuffer {
 public:
  CircularBuffer(World& world, const ChipMemory& l1, const CircularBufferSpec& spec);

  const CircularBufferSpec& spec() const { return spec_; }
  const BufferShape& shape() const { return shape_; }
  trace::ObjectId object() const { return object_; }
  std::string title() const { return "circular buffer '" + spec_.name + "'"; }
  /// "circular buffer 'k' (4 pages; 7 pushed, 5 popped)"
  std::string describe() const;
  std::uint64_t pushed() const { return pushed_; }
  std::uint64_t popped() const { return popped_; }

  /// The filled and free pages, modulo 65,536 as on silicon: an overdrawn buffer looks full, an overfull one empty.
  /// A TRISC counts its own pushes and pops from the call, although they show only once its engine has made them.
  std::uint32_t filled(Unit asking) const { return static_cast<std::uint16_t>(pushed_ - popped_for(asking)); }
  std::uint32_t free(Unit asking) const {
    return static_cast<std::uint16_t>(shape_.pages - (pushed_for(asking) - popped_));
  }
  void queue_push(std::uint32_t pages) { queued_pushes_ += pages; }
  void queue_pop(std::uint32_t pages) { queued_pops_ += pages; }

  // These are only for a run that checks ordering.
  /// Checks a wait as it begins.
  void begin_wait(const Clock& clock, Origin origin);
  /// A wait or reserve has passed. The clock learns of the pushes or pops that it needed, and of no later ones.
  void acquire_data(std::uint32_t pages, Clock& clock, Origin origin);
  void acquire_space(std::uint32_t pages, Clock& clock, Origin origin);
  const Grant& last_wait_of(Unit unit) const { return waiters_.at(static_cast<std::size_t>(unit)); }
  const Grant& last_reserve() const { return reserve_; }
  Origin last_push() const { return pushes_.empty() ? Origin{} : pushes_.back().origin; }
  /// How many pushed pages no wait has asked for; 0 if no wait has passed at all.
  std::uint64_t unclaimed_pages() const;

  /// Adds pages to the buffer. If `origin` is a TRISC, `clock` is that of its engine.
  void push(std::uint32_t pages, Clock& clock, Origin origin);
  void pop(std::uint32_t pages, Clock& clock, Origin origin);

  bool was_pushed_by(Unit unit) const { return ((pushers_ >> static_cast<int>(unit)) & 1U) != 0; }
  bool was_popped_by(Unit unit) const { return ((poppers_ >> static_cast<int>(unit)) & 1U) != 0; }
  void reset();

  Sleepers sleepers;

 private:
  /// A push or pop, and the total of pages that it brought the buffer to.
  struct Step {
    std::uint64_t total = 0;
    Clock clock;
    Origin origin;
  };

  using Steps = boost::circular_buffer<Step>;

  std::uint64_t pushed_for(Unit unit) const { return pushed_ + (unit == Unit::kTrisc2 ? queued_pushes_ : 0); }
  std::uint64_t popped_for(Unit unit) const { return popped_ + (unit == Unit::kTrisc0 ? queued_pops_ : 0); }
  static const Step* step_reaching(const Steps& steps, std::uint64_t total);
  static bool knows_of(const Clock& clock, const Step* step);
  static void record(Steps& steps, Step step, std::uint32_t takers);
  bool checking() const { return world_.check_ordering && !l1_.draining; }
  void check_push(std::uint32_t pages, const Clock& clock, Origin origin);
  void check_pop(std::uint32_t pages, const Clock& clock, Origin origin);
  void report_shared_page(Origin waiter, Origin popper);
  void announce(trace::EventKind kind, std::uint32_t pages, Origin origin);

  World& world_;
  const ChipMemory& l1_;
  const CircularBufferSpec& spec_;
  BufferShape shape_;
  trace::ObjectId object_;

  // The totals of pages.
  std::uint64_t pushed_ = 0;
  std::uint64_t popped_ = 0;
  std::uint64_t queued_pushes_ = 0;
  std::uint64_t queued_pops_ = 0;

  // What the checks and the diagnosis of a hang remember.
  std::uint8_t pushers_ = 0;  ///< A bit for each Unit that has pushed.
  std::uint8_t poppers_ = 0;
  Steps pushes_;
  Steps pops_;
  Grant reserve_;
  std::array<Grant, kProcessorsPerCore> waiters_{};
};

}  // namespace attnsim::tensix
