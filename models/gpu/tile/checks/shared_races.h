// The check for races in one CTA's shared memory.
#pragma once

#include <vector>

#include "models/common/findings.h"
#include "models/gpu/ordering/knowledge.h"
#include "models/gpu/tile/api/types.h"

namespace attnsim::gpu {

class Cta;

enum class Touch : std::uint8_t { kLoad, kProduct, kStore, kCpAsync, kTma };
constexpr bool is_write(Touch touch) { return touch >= Touch::kStore; }

struct SharedAccess {
  Shared where;
  Touch touch = Touch::kLoad;
  Milestone over;  ///< Whoever knows of this milestone is ordered after the access.
  Origin origin;
};

/// Rectangles must lie within the CTA's shared memory.
class SharedRaces {
 public:
  SharedRaces(Cta& cta, std::size_t stages) : cta_(cta), accesses_(stages) {}

  /// Logs the access, and raises a finding if it conflicts with an earlier one that `known` does not cover.
  void check(const SharedAccess& access, const Knowledge& known);
  /// Null if nothing has written any of the rectangle.
  const SharedAccess* last_write(Shared where) const;

 private:
  void report(const SharedAccess& access, const SharedAccess& earlier);

  Cta& cta_;
  std::vector<std::vector<SharedAccess>> accesses_;  ///< By stage: those that no later access has replaced.
};

}  // namespace attnsim::gpu
