#include "models/gpu/sm/copy_unit.h"

#include <algorithm>

namespace attnsim::gpu {

void CopyUnit::cp_async(const Copy& copy, CommitGroups& copies, const Knowledge& known) {
  check(copy, copies.next(), known, cp_async_limit(copy.to, copy.rest));
  copies.add(std::max(copies.latest().done, memory_.transfer(Path::kRead, copy.from, copy.origin)));
  land_at(static_cast<Cycle>(copies.latest().done), copy);
}

void CopyUnit::arrive_after(const CommitGroups& copies, std::shared_ptr<PhaseBarrier> mbarrier, std::uint32_t threads,
                            Knowledge known, Origin origin) {
  mbarrier->check_arrival(threads, known, origin);
  known.learn(copies.latest().over);
  world_.queue.call(static_cast<Cycle>(copies.latest().done),
                    [mbarrier = std::move(mbarrier), threads, known = std::move(known), origin] {
                      mbarrier->count_arrival(threads, known, origin);
                    });
}

void CopyUnit::tma(const Copy& copy, std::uint32_t sharers, std::shared_ptr<PhaseBarrier> mbarrier,
                   const Knowledge& known) {
  check(copy, mbarrier->phase_end(), known, tma_limit(copy.to, copy.from));
  const Bytes bytes = std::uint64_t{copy.to.rows} * copy.to.bytes;
  mbarrier->announce(bytes, copy.origin);
  const auto done = static_cast<Cycle>(memory_.transfer(Path::kTma, copy.from, copy.origin, sharers));
  land_at(done, copy);
  world_.queue.call(done, [mbarrier = std::move(mbarrier), bytes] { mbarrier->land(bytes); });
}

void CopyUnit::check(const Copy& copy, Milestone landed, const Knowledge& known,
                     const std::optional<BrokenLimit>& limit) {
  world_.races.check(copy.from, {GlobalUse::kRead, true, known.cta(), landed, copy.origin}, known);
  if (limit) world_.raise(limit->kind, copy.origin, [&] { return limit->diagnosis; });
}

void CopyUnit::land_at(Cycle cycle, const Copy& copy) {
  if (copy.on_landing) world_.queue.call(cycle, copy.on_landing);
  if (!copy.destination) return;
  // The issuer's own list of offsets may be gone by then.
  std::vector<std::int64_t> offsets(copy.from.count);
  for (std::uint32_t row = 0; row < copy.from.count; ++row) offsets[row] = copy.from.offset_of(row);
  world_.queue.call(cycle, [&memory = world_.memory, copy, offsets = std::move(offsets)] {
    for (std::uint32_t row = 0; row < copy.to.rows; ++row) {
      const std::span line(copy.destination.get() + std::size_t{row} * copy.to.pitch, copy.to.bytes);
      const std::uint32_t copied = row < offsets.size() ? copy.from.bytes : 0;
      if (copied > 0) memory.read({copy.from.first.buffer, offsets[row]}, line.first(copied));
      if (copy.rest == Rest::kZero) std::ranges::fill(line.subspan(copied), 0);
    }
  });
}

}  // namespace attnsim::gpu
