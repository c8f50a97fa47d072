#include "kernels/gpu/operations/blocks_plan.h"

#include <algorithm>
#include <utility>

#include "kernels/gpu/common/attention_buffers.h"
#include "kernels/gpu/fa3_paged/fa3_config.h"
#include "kernels/gpu/gemm/weight_format.h"
#include "kernels/gpu/operations/block_lowering.h"
#include "kernels/gpu/operations/measured_table.h"

namespace attnsim {

GpuBlocksPlan::GpuBlocksPlan(const GpuPlanContext& context, MakeBlocks make_blocks) {
  const auto bytes_per_weight = [&](const WeightStorage& storage) {
    return gemm::WeightFormat::of(storage, context.settings).bytes_per_weight();
  };
  const BlockTarget target = {.capacity_bytes = context.chip.dram.bytes, .bytes_per_weight = bytes_per_weight};
  Blocks made = make_blocks(context.settings, context.inputs, target);
  static_cast<Outline&>(*this) = std::move(made.outline);
  flops_ = made.flops;
  family = measured_table_of(made.blocks);
  for (Block& block : made.blocks) {
    const LoweredBlock& lowered = blocks_.emplace_back(lower_block(std::move(block), context, program));
    if (!lowered.attention_text.empty()) description += "\n" + lowered.attention_text;
  }
}

std::optional<Check> GpuBlocksPlan::check(gpu::World& world) const {
  Check check;
  for (const LoweredBlock& block : blocks_) {
    check = block.check(world);
    if (!check.passed) break;
  }
  return check;
}

std::vector<Key> with_gpu_weight_keys(const std::vector<Key>& keys) {
  return joined({keys, gemm::format_keys(), {*find_key(keys, "weight_bits")}});
}

std::vector<Key> with_gpu_layer_keys(const std::vector<Key>& keys) {
  return joined({gpu_attention_keys(), with_gpu_weight_keys(keys), fa3::config_keys()});
}

}  // namespace attnsim
