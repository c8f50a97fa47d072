// The time that an SM's tensor cores take. They serve wgmma instructions in order, each as fast as its flops and the
// reading of its operands from shared memory allow.
#pragma once

#include "models/gpu/sm/commit_groups.h"
#include "models/gpu/world.h"

namespace attnsim::gpu {

class TensorUnit {
 public:
  /// The rows and the depth of one instruction. It takes as long whatever its operands, so 8-bit ones go twice as fast.
  static constexpr std::uint32_t kRows = 64;
  static constexpr std::uint32_t kDepthBytes = 32;

  /// Whole instructions' worth of a matrix product.
  struct Product {
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    std::uint32_t depth = 0;
    bool left_is_shared = false;  ///< Or else it is in registers.
    std::uint32_t operand_bytes = 2;
  };
  /// In cycles of the chip.
  struct Timing {
    double issuer_free_at;  ///< When the last instruction has entered the queue.
    double end;
    double busy;
    double shared_busy;   ///< Of shared memory, for reading the operands.
    double shared_share;  ///< The part of shared memory's bandwidth that this takes.
  };

  TensorUnit(World& world, std::uint32_t sm, SmClock& clock) : world_(world), sm_(sm), clock_(clock) {}

  /// For wgmma and mma.sync alike. Their load lowers the SM's clock.
  void count_flops(double flops, std::uint32_t operand_bytes) {
    clock_.slowdown = world_.spec.clock_mhz / world_.governor.add_flops(flops, world_.now(), operand_bytes);
  }
  /// Queues the product, and adds it to `products`.
  Timing wgmma(const Product& product, CommitGroups& products);

 private:
  World& world_;
  std::uint32_t sm_;
  SmClock& clock_;
  double free_at_ = 0;
};

}  // namespace attnsim::gpu
