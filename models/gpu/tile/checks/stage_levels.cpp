#include "models/gpu/tile/checks/stage_levels.h"

namespace attnsim::gpu {

void StageLevels::on_landing(Shared where, Origin origin) {
  if (closed_ || where.array >= Names::kMaxTracedArrays) return;
  if (unread_[where.array].insert(where.stage).second) report(trace::EventKind::kPush, where.array, 1, origin);
}

void StageLevels::on_read(Shared where, Origin origin) {
  if (unread_[where.array].erase(where.stage) != 0) report(trace::EventKind::kPop, where.array, 1, origin);
}

void StageLevels::close() {
  closed_ = true;
  for (auto& [array, stages] : unread_) {
    const std::size_t left = std::exchange(stages, {}).size();
    if (left != 0) report(trace::EventKind::kPop, array, left, {Names::group_id(place_, 0)});
  }
}

void StageLevels::report(trace::EventKind kind, std::uint32_t array, std::size_t stages, Origin origin) {
  // This bypasses World::emit, since the analysis of hangs would take the array for a buffer that something waits on.
  world_.sink->record({.cycle = world_.now(),
                       .kind = kind,
                       .actor = origin.actor,
                       .site = origin.site,
                       .object = Names::array_id(place_, array),
                       .amount = static_cast<std::int64_t>(stages),
                       .value = static_cast<std::int64_t>(unread_[array].size())});
}

}  // namespace attnsim::gpu
