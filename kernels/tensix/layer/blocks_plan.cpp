#include "kernels/tensix/layer/blocks_plan.h"

#include <fmt/core.h>

#include "base/error.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/gemm/gemm_program.h"

namespace attnsim {
namespace {

BlockTarget block_target(const tensix::ChipSpec& chip) {
  return {.capacity_bytes = chip.dram.bank_bytes * chip.dram.banks,
          .bytes_per_weight =
              [](const WeightStorage& storage) {
                return static_cast<double>(TileFormat{weight_format(storage)}.bytes()) / kTileValues;
              },
          .name_of_format = [](const WeightStorage& storage) { return std::string(name_of(weight_format(storage))); }};
}

bool keeps_activations_in_l1(Settings& settings) { return settings.choice("activation_memory") == "l1"; }

}  // namespace

BlocksPlan::BlocksPlan(const TensixPlanContext& context, MakeBlocks make_blocks)
    : blocks_(make_blocks(context.settings, context.inputs, block_target(context.chip))),
      stages_(context, program, keeps_activations_in_l1(context.settings)),
      products_(stages_) {
  if (context.settings.is_given("q_memory") && context.settings.choice("q_memory") != "dram")
    throw NotModelled("a layer does not model q_memory=l1; activation_memory says where its queries lie");
  for (const Block& block : blocks_.blocks) lowered_.emplace_back(block, stages_, products_);
  static_cast<Outline&>(*this) = blocks_.outline;
  const std::string in_l1 = stages_.spilled() == 0 ? "L1" : fmt::format("L1, but {} in DRAM", stages_.spilled());
  description += fmt::format("\n{}; activations in {}", products_.describe(),
                             keeps_activations_in_l1(context.settings) ? in_l1 : "DRAM");
}

std::optional<Array> BlocksPlan::output(tensix::Chip& chip) const {
  return lowered_.back().output(OutputAudit(chip, false));
}

std::optional<Check> BlocksPlan::check(tensix::Chip& chip) const {
  const OutputAudit audit(chip, true);
  std::optional<Check> worst;
  for (const BlockStages& block : lowered_) {
    Check check = block.check(audit);
    if (!check.passed) return check;
    if (!worst || check.rel_error > worst->rel_error) worst = std::move(check);
  }
  return worst;
}

std::vector<Key> with_stage_keys(std::vector<Key> workload_keys) {
  using namespace keys;
  std::vector<Key> common = tensix_keys("HiFi2", "true");
  std::erase_if(common, [](const Key& key) { return key.role == KeyRole::kCode; });
  return joined({std::move(workload_keys),
                 common,
                 {tuning("weight_memory", one_of({"dram_sharded", "interleaved"}), "",
                         "How projections' weights lie; dram_sharded, unless weight_layout is given"),
                  tuning("readers_per_bank", integer(1, 64), "1", "Cores that read each DRAM bank's sharded weights"),
                  tuning("activation_memory", one_of({"l1", "dram"}), "l1",
                         "Where activations lie between stages; large ones go to DRAM anyway")}});
}

std::vector<Key> with_attention_stage_keys(std::vector<Key> workload_keys) {
  return with_stage_keys(joined({flash_decode_keys(), std::move(workload_keys)}));
}

}  // namespace attnsim
