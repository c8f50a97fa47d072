// The check for races in global memory: between warp groups, CTAs and launches. Any front end can feed it.
#pragma once

#include <map>

#include "models/gpu/ordering/global_log.h"

namespace attnsim::gpu {

class World;

class GlobalRaces {
 public:
  explicit GlobalRaces(World& world) : world_(world) {}

  /// Raises a `race` if the access conflicts with an earlier one that `known` does not cover. The rows must lie within
  /// their buffer.
  void check(const Rows& rows, const GlobalAccess& access, const Knowledge& known);
  /// Drops the logs. Call it when every later access is ordered after all so far, as at the start of a launch that is
  /// not dependent.
  void forget() { logs_.clear(); }
  /// The run's findings. A read that lost a race may be reported as a NaN before the write that reveals the race, so
  /// such findings become notes.
  std::vector<trace::Finding> with_races_first(std::vector<trace::Finding> findings) const;

 private:
  World& world_;
  std::map<std::uint32_t, GlobalLog> logs_;  ///< By buffer.
  bool found_ = false;
};

}  // namespace attnsim::gpu
