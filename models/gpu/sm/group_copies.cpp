// cp.async and TMA.
#include "models/gpu/sm/group.h"

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kLargestCluster = 16;
constexpr const char* kCopyShape = "a copy's rows must fit its target";

}  // namespace

double Group::transfer(Path path, const Rows& rows, std::uint32_t sharers) {
  const double done = cta_.sm.transfer(path, rows, sharers) + (path == Path::kWrite ? 0 : spec_.copy_latency);
  const std::uint64_t id = world_.transfers++;
  cta_.grid.statistics.working_sms.set(cta_.place.sm);
  if (!world_.tracing()) return done;
  const bool is_store = path == Path::kWrite;
  const std::uint64_t bytes = std::uint64_t{rows.count} * rows.bytes;
  const trace::ObjectId near = Names::shared_memory_id(cta_.place.sm);
  const trace::ObjectId far = Names::buffer_id(rows.first.buffer);
  trace::Event event = {
      .kind = trace::EventKind::kTransferBegin,
      .detail = static_cast<std::uint8_t>(is_store ? trace::TransferKind::kWrite : trace::TransferKind::kRead),
      .actor = actor_,
      .site = site_,
      .object = is_store ? near : far,
      .other = is_store ? far : near,
      .amount = static_cast<std::int64_t>(bytes),
      .value = static_cast<std::int64_t>(id)};
  world_.emit(event);
  world_.in_flight[id] = {origin(), {rows.first.buffer, rows.count > 0 ? rows.offset_of(0) : 0}, bytes, is_store};
  event.kind = trace::EventKind::kTransferEnd;
  world_.queue.call(static_cast<Cycle>(done), [&world = world_, event] {
    world.emit(event);
    world.in_flight.erase(event.value);
  });
  return done;
}

void Group::land_at(double time, Shared to, const Rows& from, Rest rest) {
  if (world_.tracing()) {
    world_.queue.call(static_cast<Cycle>(time),
                      [cta = cta_.shared_from_this(), to, copy = origin()] { cta->levels.on_landing(to, copy); });
  }
  if (!has_values()) return;
  std::vector<std::int64_t> offsets(from.count);
  for (std::uint32_t row = 0; row < from.count; ++row) offsets[row] = from.offset_of(row);
  world_.queue.call(static_cast<Cycle>(time), [cta = cta_.shared_from_this(), to, offsets = std::move(offsets), rest,
                                               buffer = from.first.buffer, bytes = from.bytes] {
    const std::span<std::uint8_t> target = cta->shared.bytes(to);
    for (std::uint32_t row = 0; row < to.rows; ++row) {
      const std::span<std::uint8_t> line = target.subspan(std::size_t{row} * cta->shared.pitch(to), to.bytes);
      const std::uint32_t copied = row < offsets.size() ? bytes : 0;
      if (copied > 0) cta->world.memory.read({buffer, offsets[row]}, line.first(copied));
      if (rest == Rest::kZero) std::ranges::fill(line.subspan(copied), 0);
    }
  });
}

Task Group::cp_async(Shared to, Rows from, Rest rest, Here here) {
  co_await settle(here);
  require(from.count <= to.rows && from.bytes <= to.bytes, kCopyShape);
  from = checked(from, kNarrowestCopyBytes);
  const Moment landed = {Strand::of_copies(index_), ++copies_.count};
  touch(to, Touch::kCpAsync, landed);
  touch_by_copy(from, landed);
  report(cp_async_limit(cta_.shared.as_target(to), rest));

  // Threads whose rows are left out still issue their copies.
  const double group_bytes = static_cast<double>(to.rows) * to.bytes;
  const std::uint32_t width = 1U << std::countr_zero(from.bytes | kWidestCopyBytes);
  const double moved = rest == Rest::kZero ? group_bytes : static_cast<double>(from.count) * from.bytes;
  issue({.memory = std::ceil(group_bytes / width / kGroupThreads), .wavefronts = moved / kLineBytes / 4});
  copies_.done = std::max(copies_.done, transfer(Path::kRead, from));
  land_at(copies_.done, to, from, rest);
  co_await settle(here);
}

void Group::commit_copies() {
  issue({.alu = 1});
  copy_groups_.push_back(copies_);
}

Task Group::wait_copies(std::uint32_t pending, Here here) {
  return drain(copy_groups_, pending, Strand::of_copies(index_), Activity::kMemoryWait, "its copies", here);
}

Task Group::arrive_after_copies(Barrier mbarrier, Here here) {
  issue_to_barrier({.memory = 1, .wavefronts = kWarpThreads * spec_.mbarrier_arrival_cycles});
  co_await settle(here);
  PhaseBarrier& barrier = arrival_at(mbarrier, false);
  Knowledge known = known_;
  known.learn(Moment{Strand::of_copies(index_), copies_.count});
  publish();
  world_.queue.call(static_cast<Cycle>(copies_.done),
                    [keep = cta_.shared_from_this(), &barrier, known = std::move(known), from = origin()] {
                      barrier.arrive(kGroupThreads, known, from);
                    });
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
  touch(to, Touch::kTma, barrier.phase_end());
  touch_by_copy(from, barrier.phase_end());
  report(tma_limit(cta_.shared.as_target(to), from));
  const std::uint64_t bytes = std::uint64_t{to.rows} * to.bytes;
  barrier.announce(bytes, origin());
  const double done = transfer(Path::kTma, from, ctas);
  land_at(done, to, from, Rest::kZero);
  world_.queue.call(static_cast<Cycle>(done),
                    [keep = cta_.shared_from_this(), &barrier, bytes] { barrier.land(bytes); });
}

}  // namespace attnsim::gpu
