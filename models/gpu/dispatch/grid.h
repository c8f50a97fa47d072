// A launch under way.
#pragma once

#include "models/gpu/ordering/waiter.h"
#include "models/gpu/statistics.h"

namespace attnsim::gpu {

struct Grid {
  const Launch& launch;
  std::uint32_t index = 0;
  LaunchStatistics statistics;
  std::uint64_t dispatched = 0;
  std::uint64_t yielded = 0;  ///< The CTAs that have let a dependent launch start.
  std::uint64_t finished = 0;
  std::uint32_t complete_at_start = 0;  ///< The launches that are sure to be complete when this one begins.
  double stores_done = 0;               ///< When the last store so far is in L2.
  bool begun = false;
  bool complete = false;
  Grid* previous = nullptr;
  std::vector<Waiter*> sleepers;  ///< They wait for this launch to complete.
};

}  // namespace attnsim::gpu
