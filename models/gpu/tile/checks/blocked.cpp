#include "models/gpu/tile/checks/blocked.h"

#include "models/gpu/tile/group.h"

namespace attnsim::gpu {
namespace {

/// The groups that could complete the waiter's barrier: those that have arrived at it before, or else all the others.
std::vector<const Group*> barrier_suppliers(const Cta& cta, const Group& waiter) {
  const std::uint32_t array = waiter.current_wait()->barrier.array;
  const std::uint32_t arrivers = array < cta.arrivers.size() ? cta.arrivers[array] : 0;
  const bool others_arrive = (arrivers & ~(1U << waiter.index())) != 0;
  const bool is_mbarrier = waiter.current_wait()->activity == Activity::kMbarrierWait;
  std::vector<const Group*> suppliers;
  for (const auto& group : cta.groups) {
    const bool has_arrived = (arrivers >> group->index() & 1U) != 0;
    if (group->barrier() == waiter.barrier() && !(is_mbarrier && has_arrived)) continue;
    if (has_arrived || (!others_arrive && !(is_mbarrier && arrivers != 0))) suppliers.push_back(group.get());
  }
  return suppliers;
}

void emit_stuck(World& world, const Group& group, const std::vector<const Group*>& suppliers) {
  Group::Wait wait = *group.current_wait();
  if (PhaseBarrier* barrier = group.barrier(); barrier != nullptr && barrier->lacks_bytes()) {
    barrier->report_byte_count();
    wait.kind = trace::WaitKind::kBytes;
    wait.wanted = barrier->expected_bytes();
    wait.present = barrier->landed_bytes();
  }
  if (group.barrier() != nullptr && wait.activity == Activity::kMbarrierWait) group.barrier()->note_missing_arrivals();
  const Origin origin = group.origin();
  world.emit({.kind = trace::EventKind::kStuck,
              .detail = static_cast<std::uint8_t>(wait.kind),
              .actor = origin.actor,
              .site = origin.site,
              .object = wait.object,
              .amount = wait.wanted,
              .value = wait.present});
  for (const Group* supplier : suppliers)
    world.emit({.kind = trace::EventKind::kSupplier, .actor = origin.actor, .other = supplier->origin().actor});
}

}  // namespace

void emit_stuck_groups(World& world, const std::vector<Cta*>& residents) {
  std::vector<std::pair<const Cta*, const Group*>> stuck;
  for (const Cta* cta : residents) {
    for (const auto& group : cta->groups) {
      if (group->current_wait() != nullptr) stuck.emplace_back(cta, group.get());
    }
  }
  for (const auto& entry : stuck) {
    const Cta& cta = *entry.first;
    if (entry.second->barrier() != nullptr) {
      emit_stuck(world, *entry.second, barrier_suppliers(cta, *entry.second));
      continue;
    }
    // Any CTA could raise a counter or hold up a launch, so the first that is stuck on its own account stands for all.
    const bool on_counter = entry.second->current_wait()->kind == trace::WaitKind::kWordAtLeast;
    const auto other = std::ranges::find_if(stuck, [&](const auto& candidate) {
      if (!on_counter) return candidate.first->grid.index < cta.grid.index;
      return candidate.second->barrier() != nullptr &&
             std::ranges::all_of(candidate.first->groups,
                                 [](const auto& group) { return group->finished() || group->barrier() != nullptr; });
    });
    emit_stuck(world, *entry.second, other != stuck.end() ? std::vector{other->second} : std::vector<const Group*>());
  }
}

}  // namespace attnsim::gpu
