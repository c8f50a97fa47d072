// An mbarrier or a named barrier. A phase completes when its threads have arrived and its bytes have landed.
#pragma once

#include "models/gpu/ordering/waiter.h"
#include "models/gpu/world.h"

namespace attnsim::gpu {

class PhaseBarrier {
 public:
  struct Setup {
    trace::ObjectId id;
    bool named = false;  ///< Or else an mbarrier.
    std::uint32_t threads = 0;
    std::uint32_t strand = 0;
  };

  /// `start` is what its CTA knows at its start.
  PhaseBarrier(World& world, const Setup& setup, const Knowledge& start);

  trace::ObjectId id() const { return id_; }
  std::string name() const { return world_.names.object(id_).name; }
  std::uint32_t completed() const { return completed_; }
  std::uint32_t threads() const { return threads_; }
  std::uint32_t arrived() const { return arrived_; }
  bool is_named() const { return named_; }
  /// The end of the phase under way.
  Milestone phase_end() const { return {strand_, completed_ + 1}; }

  /// An arrival is checked when it is issued and counted when it takes effect, which is later for one that follows
  /// copies. The check is for the hardware's limits, and that an mbarrier's last phase was waited for, as PTX demands.
  void check_arrival(std::uint32_t threads, const Knowledge& known, Origin origin);
  void count_arrival(std::uint32_t threads, const Knowledge& known, Origin origin);
  void arrive(std::uint32_t threads, const Knowledge& known, Origin origin) {
    check_arrival(threads, known, origin);
    count_arrival(threads, known, origin);
  }
  /// The phase also awaits these bytes, as after expect_tx.
  void expect(Bytes bytes, Origin origin);
  /// A copy of so many bytes has started, and `land` will follow.
  void announce(Bytes bytes, Origin origin);
  void land(Bytes bytes);
  /// These threads have exited, and no longer count.
  void excuse(std::uint32_t threads);

  /// Whether the phase of that parity is complete. If so, `known` learns what the arrivals knew.
  bool try_wait(std::uint32_t parity, Knowledge& known, Origin origin);
  void wake_at_phase_end(Waiter& waiter) { sleepers_.push_back(&waiter); }
  Origin last_wait() const { return last_wait_; }
  /// Whether the last wait passed on a phase that the waiter already knew of.
  bool last_wait_was_repeat() const { return last_wait_was_repeat_; }

  /// Everyone has arrived, and only bytes are missing.
  bool lacks_bytes() const { return arrived_ >= threads_ && landed_ < expected_; }
  std::int64_t expected_bytes() const { return expected_; }
  std::int64_t landed_bytes() const { return landed_; }
  /// Raises the finding that the phase expects other bytes than its copies bring.
  void report_byte_count();
  /// For a hang: adds a note if only some of the threads have arrived.
  void note_missing_arrivals();

 private:
  void check_named_counts(std::uint32_t arriving, Origin origin);
  void check_mbarrier_count(Origin origin);
  void complete_if_ready();

  World& world_;
  trace::ObjectId id_;
  bool named_;
  std::uint32_t strand_;
  std::uint32_t threads_;
  std::uint32_t arrived_ = 0;
  std::uint32_t completed_ = 0;
  std::int64_t expected_ = 0;
  std::int64_t announced_ = 0;
  std::int64_t landed_ = 0;
  Knowledge gathered_;  ///< From every arrival so far.
  Knowledge released_;  ///< From the arrivals of the completed phases.
  Origin last_arrival_;
  Origin last_expect_;
  Origin last_copy_;
  Origin last_wait_;
  bool last_wait_was_repeat_ = false;
  std::vector<Waiter*> sleepers_;
};

}  // namespace attnsim::gpu
