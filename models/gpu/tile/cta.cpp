#include "models/gpu/tile/cta.h"

#include "models/gpu/tile/group.h"

namespace attnsim::gpu {

TileRun::TileRun(World& run) : world(run), nans(run) {
  while (pipes.size() < run.spec.sms)
    pipes.emplace_back(run.queue, run.spec.sm.interference, run.spec.sm.wgmma_interference);
}

Cta::Cta(TileRun& run, Sm& host, Grid& of_grid, CtaListener& listener, Place at, std::uint32_t number)
    : world(run.world),
      sm(host),
      pipes(run.pipes[at.sm]),
      nans(run.nans),
      grid(of_grid),
      place(at),
      index(number),
      shared(of_grid.launch, !world.options.timing_only),
      races(*this, shared.stages()),
      levels(world, at),
      arrivers(of_grid.launch.barriers.size()),
      nan_origins(of_grid.launch.arrays.size()),
      listener_(listener),
      strands_(Strand::kPerGroup * of_grid.launch.groups.size()) {
  const Launch& launch = grid.launch;
  std::vector<PhaseBarrier::Setup> setups;
  const auto declare = [&](bool named, std::uint32_t threads) {
    setups.push_back({Names::barrier_id(place, setups.size()), named, threads, strands_++});
  };
  for (const BarrierArray& array : launch.barriers) {
    first_barriers_.push_back(setups.size());
    for (std::uint32_t stage = 0; stage < array.stages; ++stage) declare(array.named, array.threads);
  }
  declare(true, launch.groups.size() * kGroupThreads);
  barriers.reserve(setups.size());
  for (const PhaseBarrier::Setup& setup : setups) barriers.emplace_back(world, setup, first_knowledge());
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
