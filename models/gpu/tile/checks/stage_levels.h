// For traces: how many stages of each of a CTA's arrays hold a copy that nothing has read yet.
#pragma once

#include <map>
#include <set>

#include "models/gpu/world.h"

namespace attnsim::gpu {

class StageLevels {
 public:
  StageLevels(World& world, Place place) : world_(world), place_(place) {}

  void on_landing(Shared where, Origin origin);
  void on_read(Shared where, Origin origin);
  /// Empties every array for the slot's next CTA. Later landings are left out.
  void close();

 private:
  void report(trace::EventKind kind, std::uint32_t array, std::size_t stages, Origin origin);

  World& world_;
  Place place_;
  std::map<std::uint32_t, std::set<std::uint32_t>> unread_;  ///< By array.
  bool closed_ = false;
};

}  // namespace attnsim::gpu
