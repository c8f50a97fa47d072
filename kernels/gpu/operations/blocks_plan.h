// The plan of `layer`, `experts` and `step` on a GPU: their blocks, one after another in one program.
#pragma once

#include <optional>
#include <vector>

#include "kernels/gpu/operations/lowered_block.h"

namespace attnsim {

class GpuBlocksPlan : public GpuPlan {
 public:
  using MakeBlocks = Blocks (*)(Settings& settings, Inputs& inputs, const BlockTarget& target);

  GpuBlocksPlan(const GpuPlanContext& context, MakeBlocks make_blocks);

  /// That of the first block that fails, or else of the last.
  std::optional<Check> check(gpu::World& world) const override;
  std::optional<Array> output(gpu::World& world) const override { return blocks_.back().output(world, false); }
  double flops() const override { return flops_; }

 private:
  std::vector<LoweredBlock> blocks_;
  double flops_ = 0;
};

/// `keys`, with those of the GPU's formats of weights.
std::vector<Key> with_gpu_weight_keys(const std::vector<Key>& keys);
/// The same, and those of its attention kernel.
std::vector<Key> with_gpu_layer_keys(const std::vector<Key>& keys);

}  // namespace attnsim
