// One streaming multiprocessor: the units that its CTAs share. A front end executes a kernel by driving them.
#pragma once

#include <bitset>

#include "models/gpu/sm/copy_unit.h"
#include "models/gpu/sm/tensor_unit.h"

namespace attnsim::gpu {

/// Remembers which call sites have run on an SM, for each of the two launches that may be on it at once.
class InstructionCache {
 public:
  /// True the first time that the launch reaches the site.
  bool misses(std::uint32_t launch, trace::SiteId site) {
    if (launch > latest_launch_) fetched_[launch % 2].reset();
    latest_launch_ = std::max(latest_launch_, launch);
    auto& fetched = fetched_[launch % 2];
    const std::size_t bit = (site ^ site >> 11) % fetched.size();
    const bool cold = !fetched[bit];
    fetched[bit] = true;
    return cold;
  }

 private:
  std::array<std::bitset<4096>, 2> fetched_;  ///< By a hash of the site.
  std::uint32_t latest_launch_ = 0;
};

struct Sm {
  Sm(World& world, std::uint32_t index, L2Port& l2)
      : memory(world, index, clock, l2), copies(world, memory), tensor(world, index, clock) {}
  Sm(const Sm&) = delete;
  Sm& operator=(const Sm&) = delete;

  SmClock clock;
  MemoryPath memory;
  CopyUnit copies;
  TensorUnit tensor;
  InstructionCache instructions;
  SmStatistics statistics;
};

}  // namespace attnsim::gpu
