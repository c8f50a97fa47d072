// One streaming multiprocessor: the units that its CTAs share.
#pragma once

#include <bitset>

#include "models/gpu/sm/pipes.h"
#include "models/gpu/world.h"

namespace attnsim::gpu {

enum class Path : std::uint8_t { kRead, kTma, kWrite };

class Sm {
 public:
  Sm(World& world, std::uint32_t index, MemoryPort& port);

  std::uint32_t index() const { return index_; }
  /// Cycles of the chip in one of this SM's.
  double slowdown() const { return slowdown_; }
  Pipes& pipes() { return pipes_; }
  SmStatistics& statistics() { return statistics_; }
  const SmStatistics& statistics() const { return statistics_; }

  /// Lowers the clock, until the SM next falls empty.
  void count_flops(double flops) { slowdown_ = world_.spec.clock_mhz / world_.governor.add_flops(flops, world_.now()); }
  void rest() { slowdown_ = 1; }
  /// Queues so many of its own cycles on the tensor cores, and returns when they end.
  double queue_wgmma(double cycles);

  /// Returns when it is complete. One reply from L2 serves `sharers` SMs.
  double transfer(Path path, const Rows& rows, std::uint32_t sharers = 1);
  /// When the port will have sent every store so far.
  double write_port_free_at() const { return write_free_at_; }
  /// A word through L1. Returns when it is in a register.
  double load_cached(Global word);

  /// True the first time in a launch that the code leading to a site runs here.
  bool is_cold(std::uint32_t launch, trace::SiteId site) {
    // Two launches may run at once.
    if (launch > fetched_for_) fetched_[launch % 2].reset();
    fetched_for_ = std::max(fetched_for_, launch);
    auto& fetched = fetched_[launch % 2];
    const std::size_t bit = (site ^ site >> 11) % fetched.size();
    const bool cold = !fetched[bit];
    fetched[bit] = true;
    return cold;
  }

 private:
  struct CachedSector {
    std::uint64_t sector = UINT64_MAX;
    double ready = 0;
  };

  World& world_;
  std::uint32_t index_;
  MemoryPort& port_;
  Pipes pipes_;
  double slowdown_ = 1;
  double tensor_free_at_ = 0;
  double read_free_at_ = 0;
  double write_free_at_ = 0;
  std::vector<CachedSector> l1_;
  std::array<std::bitset<4096>, 2> fetched_;  ///< By a hash of the site.
  std::uint32_t fetched_for_ = 0;
  SmStatistics statistics_;
};

/// The passes through the 32 banks that a warp takes on average, when each thread touches `bytes_each` at its address.
double bank_wavefronts(std::span<const std::uint32_t> addresses, std::uint32_t bytes_each);

}  // namespace attnsim::gpu
