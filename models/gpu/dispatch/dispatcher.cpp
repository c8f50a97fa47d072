#include "models/gpu/dispatch/dispatcher.h"

#include <algorithm>
#include <utility>

namespace attnsim::gpu {

Dispatcher::Dispatcher(World& world, std::vector<Sm*> sms, const L2Cache& l2)
    : world_(world), tiles_(world), sms_(std::move(sms)), l2_(l2), rooms_(sms_.size()) {
  for (Room& room : rooms_) room.slots.resize(world.spec.ctas_per_sm);
  for (const Launch& launch : world.program.launches) {
    Grid* previous = grids_.empty() ? nullptr : &grids_.back();
    grids_.push_back({.launch = launch,
                      .index = static_cast<std::uint32_t>(grids_.size()),
                      .statistics = {.name = launch.name,
                                     .ctas = launch.ctas,
                                     .footprint = footprint_of(launch, world.spec),
                                     .groups = std::vector<TimeSplit>(launch.groups.size()),
                                     .pipes = std::vector<PipeCycles>(world.spec.sms)},
                      .previous = previous});
  }
}

std::vector<Cta*> Dispatcher::residents() const {
  std::vector<Cta*> ctas;
  for (const Room& room : rooms_) {
    for (const auto& cta : room.slots) {
      if (cta) ctas.push_back(cta.get());
    }
  }
  return ctas;
}

void Dispatcher::begin(Grid& grid, double delay) {
  grid.begun = true;
  if (!grid.launch.dependent) {
    grid.complete_at_start = grid.index;
    world_.races.forget();
  }
  grid.statistics.gap = static_cast<Cycle>(delay);
  grid.statistics.start = world_.now() + grid.statistics.gap;
  world_.queue.call(grid.statistics.start + static_cast<Cycle>(world_.spec.launch.start_cycles), [this, &grid] {
    dispatching_ = &grid;
    placement_ = Placement(world_.spec, grid.launch.ctas, grid.statistics.footprint.ctas_per_sm);
    dispatch();
  });
}

bool Dispatcher::fits(const Room& room, const Footprint& footprint) const {
  const ChipSpec& spec = world_.spec;
  return room.ctas < spec.ctas_per_sm && room.threads + footprint.threads <= spec.threads_per_sm &&
         room.registers + footprint.registers <= spec.registers_per_sm &&
         room.shared_bytes + footprint.shared_bytes + spec.shared_reserved_bytes <= spec.shared_bytes_per_sm;
}

void Dispatcher::occupy(Room& room, const Footprint& footprint, int change) const {
  room.ctas += change;
  room.threads += change * std::int64_t{footprint.threads};
  room.registers += change * std::int64_t{footprint.registers};
  room.shared_bytes += change * static_cast<std::int64_t>(footprint.shared_bytes + world_.spec.shared_reserved_bytes);
}

void Dispatcher::dispatch() {
  Grid& grid = *dispatching_;
  const LaunchSpec& spec = world_.spec.launch;
  for (std::size_t full = 0; full < rooms_.size() && grid.dispatched < grid.launch.ctas;) {
    const bool in_turn = placement_.takes_turns();
    const std::uint32_t sm = placement_.next_sm();
    Room& room = rooms_[sm];
    if (!fits(room, grid.statistics.footprint)) {
      if (in_turn) ++full;
      continue;
    }
    full = 0;
    if (room.ctas == 0) room.occupied_since = world_.now();
    occupy(room, grid.statistics.footprint, 1);
    ++sms_[sm]->statistics.ctas;
    const auto slot = std::ranges::find(room.slots, nullptr, &std::shared_ptr<Cta>::get);
    const Place place = {grid.index, sm, static_cast<std::uint32_t>(slot - room.slots.begin())};
    *slot = std::make_shared<Cta>(tiles_, *sms_[sm], grid, *this, place, grid.dispatched++);
    dispatcher_free_at_ = std::max(dispatcher_free_at_, static_cast<double>(world_.now())) + spec.dispatch_cycles;
    (*slot)->start(static_cast<Cycle>(dispatcher_free_at_ + spec.cta_start_cycles));
  }
}

void Dispatcher::on_yield(Grid& grid, std::uint32_t complete_launches) {
  Grid* next = after(grid);
  if (next == nullptr || !next->launch.dependent) return;
  next->complete_at_start = std::max(next->complete_at_start, complete_launches);
  if (++grid.yielded == grid.launch.ctas) begin(*next, 0);
}

void Dispatcher::on_finish(Cta& cta) {
  // The CTA cannot be destroyed yet, since its last warp group is making this call.
  world_.queue.call(world_.now(), [this, &cta] {
    Grid& grid = cta.grid;
    Room& room = rooms_[cta.place.sm];
    occupy(room, grid.statistics.footprint, -1);
    if (room.ctas == 0) {
      cta.sm.clock = {};
      cta.sm.statistics.occupied += world_.now() - room.occupied_since;
    }
    room.slots[cta.place.slot].reset();
    dispatch();
    ++grid.finished;
    complete_if_ready(grid);
  });
}

void Dispatcher::count_traffic(LaunchStatistics& launch) {
  ChannelLoad all;
  for (const ChannelLoad& channel : l2_.hbm().channels()) {
    all.read_bytes += channel.read_bytes;
    all.write_bytes += channel.write_bytes;
  }
  launch.dram_read_bytes = all.read_bytes - std::exchange(counted_.dram_read_bytes, all.read_bytes);
  launch.dram_write_bytes = all.write_bytes - std::exchange(counted_.dram_write_bytes, all.write_bytes);
  launch.l2_busy = l2_.load().busy - std::exchange(counted_.l2_busy, l2_.load().busy);
}

void Dispatcher::complete_if_ready(Grid& grid) {
  if (grid.finished < grid.launch.ctas || (grid.previous != nullptr && !grid.previous->complete)) return;
  const double end = std::max(static_cast<double>(world_.now()), grid.stores_done) + world_.spec.launch.end_cycles;
  world_.queue.call(static_cast<Cycle>(end), [this, &grid] {
    grid.complete = true;
    grid.statistics.end = world_.now();
    count_traffic(grid.statistics);
    for (Waiter* sleeper : std::exchange(grid.sleepers, {})) sleeper->wake(nullptr);
    Grid* next = after(grid);
    if (next == nullptr) return;
    if (!next->begun) begin(*next, world_.spec.launch.gap_cycles);
    complete_if_ready(*next);
  });
}

}  // namespace attnsim::gpu
