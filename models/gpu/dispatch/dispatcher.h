// Starts launches in order, and hands their CTAs to the SMs that have room.
#pragma once

#include <deque>

#include "models/gpu/dispatch/placement.h"
#include "models/gpu/tile/cta.h"

namespace attnsim::gpu {

class Dispatcher final : public CtaListener {
 public:
  Dispatcher(World& world, std::vector<Sm*> sms, const L2Cache& l2);

  void start() { begin(grids_.front(), 0); }
  bool complete() const { return grids_.back().complete; }
  const std::deque<Grid>& grids() const { return grids_; }
  /// The CTAs that are on the chip, by SM and then by slot.
  std::vector<Cta*> residents() const;

  void on_yield(Grid& grid, std::uint32_t complete_launches) override;
  void on_finish(Cta& cta) override;

 private:
  /// The slots and resources of one SM that its resident CTAs use.
  struct Room {
    std::vector<std::shared_ptr<Cta>> slots;
    std::uint32_t ctas = 0;
    std::int64_t shared_bytes = 0;
    std::int64_t threads = 0;
    std::int64_t registers = 0;
    Cycle occupied_since = 0;
  };

  void begin(Grid& grid, double delay);
  void dispatch();
  bool fits(const Room& room, const Footprint& footprint) const;
  void occupy(Room& room, const Footprint& footprint, int change) const;
  void count_traffic(LaunchStatistics& launch);
  void complete_if_ready(Grid& grid);
  Grid* after(const Grid& grid) { return grid.index + 1 < grids_.size() ? &grids_[grid.index + 1] : nullptr; }

  World& world_;
  TileRun tiles_;
  std::vector<Sm*> sms_;
  const L2Cache& l2_;
  std::deque<Grid> grids_;
  std::vector<Room> rooms_;
  Grid* dispatching_ = nullptr;
  Placement placement_;
  double dispatcher_free_at_ = 0;
  LaunchStatistics counted_;  ///< The traffic of the launches that are complete.
};

}  // namespace attnsim::gpu
