// An SM's issue slots and pipes. A warp group has a warp on each of the four schedulers, so one stands for all four.
#pragma once

#include "models/common/schedule/event_queue.h"
#include "models/gpu/statistics.h"

namespace attnsim::gpu {

/// The instructions that a warp group executes between two awaited calls.
class Burst {
 public:
  explicit Burst(const SmSpec& spec) : spec_(&spec) {}

  void add(const Instructions& more) { open_ = open_ + more; }
  /// Ends a stretch of independent instructions.
  void stall(double cycles);

  /// The time that the burst would take with the SM to itself. This and the next two count only ended stretches.
  double cycles_alone() const { return cycles_alone_; }
  const PipeCycles& pipes() const { return pipes_; }
  const Instructions& instructions() const { return closed_; }

 private:
  const SmSpec* spec_;
  Instructions open_;
  Instructions closed_;
  PipeCycles pipes_{};
  double cycles_alone_ = 0;
};

/// Bursts that run at once interleave, instruction by instruction. That is worked out as a rate for each, which holds
/// until one starts or ends.
class Pipes {
 public:
  Pipes(EventQueue& queue, double interference, double wgmma_interference)
      : queue_(queue), interference_(interference), wgmma_interference_(wgmma_interference) {}

  /// Schedules `done` for when the burst ends. `cycles_alone` and `pipes` are in cycles of the chip.
  void start(double cycles_alone, const PipeCycles& pipes, Wakeable& done);

  /// wgmma runs until `end`. It reads its operands with this share of shared memory, ahead of every warp.
  void reserve_shared(double share, double end);

 private:
  struct Running {
    double left;  ///< In cycles at full speed.
    double rate;
    PipeCycles shares;  ///< Of each pipe, at full speed.
    Wakeable* done;
  };

  void catch_up();
  void set_rates();
  void plan();

  EventQueue& queue_;
  double interference_;
  double wgmma_interference_;
  std::vector<Running> running_;
  double reserved_share_ = 0;
  double reserved_until_ = 0;
  Cycle updated_ = 0;
  Cycle alarm_ = 0;  ///< When the next burst ends; alarms set for other cycles are stale.
};

}  // namespace attnsim::gpu
