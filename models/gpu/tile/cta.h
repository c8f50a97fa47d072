// A thread block of a tile-level kernel, on an SM.
#pragma once

#include <deque>

#include "models/gpu/dispatch/grid.h"
#include "models/gpu/sm/sm.h"
#include "models/gpu/tile/checks/nan_tracker.h"
#include "models/gpu/tile/checks/shared_races.h"
#include "models/gpu/tile/checks/stage_levels.h"
#include "models/gpu/tile/pipes.h"
#include "models/gpu/tile/shared_memory.h"

namespace attnsim::gpu {

class Group;

/// What the tile front end keeps for a whole run, beside the hardware's units.
struct TileRun {
  explicit TileRun(World& run);

  World& world;
  NanTracker nans;
  std::deque<Pipes> pipes;  ///< Of each SM.
};

/// The dispatcher, as a CTA sees it.
class CtaListener {
 public:
  virtual ~CtaListener() = default;
  virtual void on_yield(Grid& grid, std::uint32_t complete_launches) = 0;
  virtual void on_finish(Cta& cta) = 0;
};

/// Its copies in flight share in owning it, since they may land after it has finished.
class Cta : public std::enable_shared_from_this<Cta> {
 public:
  Cta(TileRun& run, Sm& host, Grid& of_grid, CtaListener& listener, Place at, std::uint32_t number);
  Cta(const Cta&) = delete;
  Cta& operator=(const Cta&) = delete;
  ~Cta();

  void start(Cycle cycle);
  /// Allows the next launch, which then knows that so many launches are complete.
  void yield(std::uint32_t complete_launches);
  void on_group_finished();

  /// Null if the launch has no such barrier.
  PhaseBarrier* find(Barrier barrier);
  /// Null if the strand is not a barrier's.
  PhaseBarrier* barrier_of_strand(std::uint32_t strand);
  /// What each of its warp groups and barriers knows at its start.
  Knowledge first_knowledge() const;

  World& world;
  Sm& sm;
  Pipes& pipes;
  NanTracker& nans;
  Grid& grid;
  const Place place;
  const std::uint32_t index;
  SharedMemory shared;
  SharedRaces races;
  StageLevels levels;
  std::vector<PhaseBarrier> barriers;  ///< The last is that of sync_threads.
  /// For each array of barriers, a bit for each warp group that has arrived at it.
  std::vector<std::uint32_t> arrivers;
  std::vector<std::uint32_t> nan_origins;  ///< For each array of shared memory.
  std::vector<std::unique_ptr<Group>> groups;

 private:
  CtaListener& listener_;
  std::vector<std::uint32_t> first_barriers_;
  std::uint32_t strands_;
  std::size_t finished_ = 0;
  bool yielded_ = false;
};

}  // namespace attnsim::gpu
