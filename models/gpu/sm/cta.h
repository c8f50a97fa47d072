// A thread block on an SM, and the launch that it belongs to.
#pragma once

#include "models/gpu/sm/phase_barrier.h"
#include "models/gpu/sm/shared_memory.h"
#include "models/gpu/sm/sm.h"
#include "models/gpu/sm/stage_levels.h"

namespace attnsim::gpu {

class Cta;

/// A launch under way.
struct Grid {
  const Launch& launch;
  std::uint32_t index = 0;
  LaunchStatistics statistics;
  std::uint64_t dispatched = 0;
  std::uint64_t yielded = 0;  ///< CTAs that allow the next launch.
  std::uint64_t finished = 0;
  std::uint32_t complete_at_start = 0;  ///< The launches that are sure to be complete when it begins.
  double stores_done = 0;
  bool begun = false;
  bool complete = false;
  Grid* previous = nullptr;
  std::vector<Group*> sleepers;  ///< Until it is complete.
};

/// What hands out CTAs.
class CtaListener {
 public:
  virtual ~CtaListener() = default;
  virtual void on_yield(Grid& grid, std::uint32_t complete_launches) = 0;
  virtual void on_finish(Cta& cta) = 0;
};

/// Copies in flight keep it alive.
class Cta : public std::enable_shared_from_this<Cta> {
 public:
  Cta(World& run, Sm& host, Grid& of_grid, CtaListener& listener, Place at, std::uint32_t number);
  Cta(const Cta&) = delete;
  Cta& operator=(const Cta&) = delete;
  ~Cta();

  void start(Cycle cycle);
  /// Allows the next launch, which then knows that so many launches are complete.
  void yield(std::uint32_t complete_launches);
  void on_group_finished();

  /// Null if the launch has no such barrier.
  PhaseBarrier* find(Barrier barrier);
  /// The one whose strand that is, if any.
  PhaseBarrier* barrier_of_strand(std::uint32_t strand);
  /// What each of its warp groups and barriers knows at its start.
  Knowledge first_knowledge() const;

  World& world;
  Sm& sm;
  Grid& grid;
  const Place place;
  const std::uint32_t index;
  SharedMemory shared;
  StageLevels levels;
  std::vector<PhaseBarrier> barriers;  ///< sync_threads' is the last.
  /// For each array of barriers, a bit for each warp group that has arrived at it.
  std::vector<std::uint32_t> arrivers;
  std::vector<std::uint32_t> nan_origins;  ///< For each array of shared memory.
  std::vector<std::unique_ptr<Group>> groups;

 private:
  CtaListener& listener_;
  std::vector<std::uint32_t> first_barriers_;
  std::size_t strands_;
  std::size_t finished_ = 0;
  bool yielded_ = false;
};

}  // namespace attnsim::gpu
