// cp.async and TMA.
#include "models/gpu/tile/group.h"

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kLargestCluster = 16;
constexpr const char* kCopyShape = "a copy's rows must fit its target";

}  // namespace

Copy Group::begin_copy(Shared to, const Rows& from, Rest rest, Touch how, Milestone landed) {
  touch(to, how, landed);
  cta_.grid.statistics.working_sms.set(cta_.place.sm);
  Copy copy = {origin_, from, cta_.shared.as_target(to), rest};
  if (has_values()) copy.destination = {cta_.shared_from_this(), cta_.shared.bytes(to).data()};
  if (world_.tracing())
    copy.on_landing = [cta = cta_.shared_from_this(), to, issuer = origin_] { cta->levels.on_landing(to, issuer); };
  return copy;
}

Task Group::cp_async(Shared to, Rows from, Rest rest, Here here) {
  co_await settle(here);
  require(from.count <= to.rows && from.bytes <= to.bytes, kCopyShape);
  from = checked(from, kNarrowestCopyBytes);
  cta_.sm.copies.cp_async(begin_copy(to, from, rest, Touch::kCpAsync, copies_.next()), copies_, known_);

  // Threads whose rows are left out still issue their copies.
  const double group_bytes = static_cast<double>(to.rows) * to.bytes;
  const std::uint32_t width = 1U << std::countr_zero(from.bytes | kWidestCopyBytes);
  const double moved = rest == Rest::kZero ? group_bytes : static_cast<double>(from.count) * from.bytes;
  issue({.memory = std::ceil(group_bytes / width / kGroupThreads), .wavefronts = moved / kLineBytes / 4});
  co_await settle(here);
}

void Group::commit_copies() {
  issue({.alu = 1});
  copies_.commit();
}

Task Group::wait_copies(std::uint32_t pending, Here here) {
  return drain(copies_, pending, Activity::kMemoryWait, "its copies", here);
}

Task Group::arrive_after_copies(Barrier mbarrier, Here here) {
  issue_to_barrier({.memory = 1, .wavefronts = kWarpThreads * spec_.mbarrier_arrival_cycles});
  co_await settle(here);
  PhaseBarrier& barrier = arrival_at(mbarrier, false);
  cta_.sm.copies.arrive_after(copies_, {cta_.shared_from_this(), &barrier}, kGroupThreads, known_, origin_);
  begin_step();
}

Task Group::tma_multicast(Shared to, Rows from, Barrier mbarrier, std::uint32_t ctas, Here here) {
  issue({.memory = 1});
  stall(spec_.tma_issue_cycles);
  co_await settle(here);
  require(from.count <= to.rows && from.bytes <= to.bytes, kCopyShape);
  require(ctas > 0 && ctas <= kLargestCluster && ctas <= cta_.grid.launch.ctas,
          "a cluster has 1 to 16 CTAs, and no more than its grid");
  from = checked(from, kWidestCopyBytes);
  PhaseBarrier& barrier = barrier_of(mbarrier, false);
  cta_.sm.copies.tma(begin_copy(to, from, Rest::kZero, Touch::kTma, barrier.phase_end()), ctas,
                     {cta_.shared_from_this(), &barrier}, known_);
}

}  // namespace attnsim::gpu
