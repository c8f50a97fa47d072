// The Tensix plan of `layer`, `experts` and `step`: a launch for each operation of each block.
#pragma once

#include <deque>
#include <vector>

#include "kernels/tensix/layer/block_stages.h"

namespace attnsim {

class BlocksPlan : public TensixPlan {
 public:
  std::optional<Array> output(tensix::Chip& chip) const override;
  /// That of the first block that fails, or else of the worst.
  std::optional<Check> check(tensix::Chip& chip) const override;
  double flops() const override { return blocks_.flops; }

 protected:
  using MakeBlocks = Blocks (*)(Settings& settings, Inputs& inputs, const BlockTarget& target);

  BlocksPlan(const TensixPlanContext& context, MakeBlocks make_blocks);

  const std::vector<Block>& blocks() const { return blocks_.blocks; }

 private:
  Blocks blocks_;
  StageList stages_;
  ProductStages products_;
  std::deque<BlockStages> lowered_;
};

/// A workload's keys, and those of its stages on Tensix.
std::vector<Key> with_stage_keys(std::vector<Key> workload_keys);
/// The same for a workload that attends, with flash_decode's keys.
std::vector<Key> with_attention_stage_keys(std::vector<Key> workload_keys);

}  // namespace attnsim
