#include "models/tensix/memory/access_check.h"

#include "models/tensix/memory/conflict_report.h"

namespace attnsim::tensix {

void check_order(World& world, ChipMemory& memory, Range range, const Access& access, const Clock& clock) {
  if (memory.draining) return;
  const std::optional<Conflict> conflict = memory.log.record(range.begin, range.end, access, clock);
  if (conflict) report_conflict(world, memory, *conflict, access, clock);
}

void check_access(World& world, ChipMemory& memory, Range range, const Access& access, const Clock& clock) {
  const bool writes = access.kind == AccessKind::kWrite || access.kind == AccessKind::kAtomic;
  const Region* region = check_bounds(world, memory, range, writes, {access.stamp.agent, access.site});
  const bool never_written = region != nullptr && (region->read_only || region->kind == RegionKind::kArguments);
  if (world.check_ordering && !never_written) check_order(world, memory, range, access, clock);
}

}  // namespace attnsim::tensix
