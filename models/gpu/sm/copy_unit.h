// An SM's asynchronous copies from global to shared memory: cp.async and TMA.
#pragma once

#include <functional>
#include <memory>

#include "models/gpu/memory/memory_path.h"
#include "models/gpu/sm/commit_groups.h"
#include "models/gpu/sm/copy_limits.h"
#include "models/gpu/sm/phase_barrier.h"

namespace attnsim::gpu {

struct Copy {
  Origin origin;
  Rows from;  ///< As checked_rows returns them. They must fit the target.
  CopyTarget to;
  Rest rest = Rest::kZero;
  std::shared_ptr<std::uint8_t> destination;  ///< The target's first byte; null in a timing-only run.
  std::function<void()> on_landing;           ///< May be empty.
};

/// It checks each copy against the hardware's limits and for races on its source, and moves the bytes in the cycle in
/// which they land. `known` is what the issuer knows. A copy may outlast its CTA, so it shares in owning what it uses.
class CopyUnit {
 public:
  CopyUnit(World& world, MemoryPath& memory) : world_(world), memory_(memory) {}

  /// Adds the copy to `copies`. It lands no sooner than those before it.
  void cp_async(const Copy& copy, CommitGroups& copies, const Knowledge& known);
  /// So many threads arrive at the mbarrier once all of `copies` so far have landed.
  void arrive_after(const CommitGroups& copies, std::shared_ptr<PhaseBarrier> mbarrier, std::uint32_t threads,
                    Knowledge known, Origin origin);
  /// Credits the mbarrier with all the target's bytes when they land. `sharers` SMs receive one reply from L2.
  void tma(const Copy& copy, std::uint32_t sharers, std::shared_ptr<PhaseBarrier> mbarrier, const Knowledge& known);

 private:
  void check(const Copy& copy, Milestone landed, const Knowledge& known, const std::optional<BrokenLimit>& limit);
  void land_at(Cycle cycle, const Copy& copy);

  World& world_;
  MemoryPath& memory_;
};

}  // namespace attnsim::gpu
