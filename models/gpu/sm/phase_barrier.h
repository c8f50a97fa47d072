// An mbarrier or a named barrier. A phase completes when its threads have arrived and its bytes have landed.
#pragma once

#include "models/gpu/ordering/knowledge.h"
#include "models/gpu/world.h"

namespace attnsim::gpu {

class PhaseBarrier {
 public:
  PhaseBarrier(World& world, trace::ObjectId id, std::uint32_t strand, std::uint32_t threads, const Knowledge& start);

  trace::ObjectId id() const { return id_; }
  std::string name() const { return world_.names.object(id_).name; }
  std::uint32_t completed() const { return completed_; }
  std::uint32_t threads() const { return threads_; }
  std::uint32_t arrived() const { return arrived_; }
  bool has_passed(std::uint32_t parity) const { return completed_ % 2 != parity % 2; }
  /// The end of the phase under way.
  Moment phase_end() const { return {strand_, completed_ + 1}; }
  /// What the arrivals of every completed phase knew.
  const Knowledge& released() const { return released_; }

  /// Checks that an mbarrier's last phase was waited for before the next gets an arrival, as PTX demands.
  void check_turn(const Knowledge& known, Origin origin);
  /// Check the counts against the hardware's limits, for a use by `arriving` threads.
  void check_named_counts(std::uint32_t arriving, Origin origin);
  void check_mbarrier_count(Origin origin);
  void arrive(std::uint32_t threads, const Knowledge& known, Origin origin);
  void expect(std::uint32_t bytes, Origin origin);
  void announce(std::uint64_t bytes, Origin origin);
  void land(std::uint64_t bytes);
  /// These threads have exited, and no longer count.
  void excuse(std::uint32_t threads);
  void wake_at_phase_end(Group& group) { sleepers_.push_back(&group); }

  /// Everyone has arrived, and only bytes are missing.
  bool lacks_bytes() const { return arrived_ >= threads_ && landed_ < expected_; }
  std::int64_t expected_bytes() const { return expected_; }
  std::int64_t landed_bytes() const { return landed_; }
  void report_byte_count();
  /// At a hang, if some of the threads have arrived.
  void note_missing_arrivals();

  Origin last_wait;
  bool last_wait_was_repeat = false;  ///< It passed on a phase that the waiter already knew of.

 private:
  void complete_if_ready();

  World& world_;
  trace::ObjectId id_;
  std::uint32_t strand_;
  std::uint32_t threads_;
  std::uint32_t arrived_ = 0;
  std::uint32_t completed_ = 0;
  std::int64_t expected_ = 0;
  std::int64_t announced_ = 0;
  std::int64_t landed_ = 0;
  Knowledge gathered_;
  Knowledge released_;
  Origin last_arrival_;
  Origin last_expect_;
  Origin last_copy_;
  std::vector<Group*> sleepers_;
};

}  // namespace attnsim::gpu
