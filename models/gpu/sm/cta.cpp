#include "models/gpu/sm/cta.h"

#include "models/gpu/sm/group.h"

namespace attnsim::gpu {

Cta::Cta(World& run, Sm& host, Grid& of_grid, CtaListener& listener, Place at, std::uint32_t number)
    : world(run),
      sm(host),
      grid(of_grid),
      place(at),
      index(number),
      shared(of_grid.launch, !run.options.timing_only),
      levels(run, at),
      arrivers(of_grid.launch.barriers.size()),
      nan_origins(of_grid.launch.arrays.size()),
      listener_(listener) {
  const Launch& launch = grid.launch;
  std::vector<std::uint32_t> threads;
  for (const BarrierArray& array : launch.barriers) {
    first_barriers_.push_back(threads.size());
    threads.insert(threads.end(), array.stages, array.threads);
  }
  threads.push_back(launch.groups.size() * kGroupThreads);
  const std::uint32_t first_strand = Strand::kPerGroup * launch.groups.size();
  strands_ = first_strand + threads.size();
  barriers.reserve(threads.size());
  for (std::uint32_t i = 0; i < threads.size(); ++i)
    barriers.emplace_back(world, Names::barrier_id(place, i), first_strand + i, threads[i], first_knowledge());
  while (groups.size() < launch.groups.size()) groups.push_back(std::make_unique<Group>(*this, groups.size()));
}

Cta::~Cta() = default;

void Cta::start(Cycle cycle) {
  for (const auto& group : groups) world.queue.schedule(*group, cycle + world.jitter.start_delay());
}

Knowledge Cta::first_knowledge() const {
  Knowledge known({grid.index, index}, strands_);
  known.learn_launches(grid.complete_at_start);
  return known;
}

void Cta::yield(std::uint32_t complete_launches) {
  if (!std::exchange(yielded_, true)) listener_.on_yield(grid, complete_launches);
}

void Cta::on_group_finished() {
  barriers.back().excuse(kGroupThreads);
  if (++finished_ < groups.size()) return;
  levels.close();
  std::uint32_t complete_launches = 0;
  for (const auto& group : groups) complete_launches = std::max(complete_launches, group->known().launches());
  yield(complete_launches);
  listener_.on_finish(*this);
}

PhaseBarrier* Cta::find(Barrier barrier) {
  if (barrier.array >= first_barriers_.size() || barrier.stage >= grid.launch.barriers[barrier.array].stages)
    return nullptr;
  return &barriers[first_barriers_[barrier.array] + barrier.stage];
}

PhaseBarrier* Cta::barrier_of_strand(std::uint32_t strand) {
  const std::size_t first = strands_ - barriers.size();
  return strand < first ? nullptr : &barriers[strand - first];
}

}  // namespace attnsim::gpu
