// One decode step of a whole layer, on Tensix.
#include <algorithm>
#include <variant>

#include "kernels/tensix/layer/blocks_plan.h"

namespace attnsim {
namespace {

/// Whether the layer is of the kind in the published table: plain attention and a dense MLP, on one row of tiles.
bool is_like_published_layers(const Block& block, Settings& settings) {
  const auto is_dense = [](const ops::Operation& operation) {
    return !std::holds_alternative<ops::Route>(operation.work) &&
           !std::holds_alternative<ops::HeadProduct>(operation.work);
  };
  return block.attention && block.attention->is_uniform() && block.attention->longest_q() == 1 &&
         block.attention->batch <= kTileSide && std::ranges::all_of(block.graph.operations, is_dense) &&
         settings.flag("mlp") && settings.choice("activation_memory") == "l1" && !settings.is_given("readers_per_bank");
}

class TensixLayer final : public BlocksPlan {
 public:
  explicit TensixLayer(const TensixPlanContext& context) : BlocksPlan(context, layer_blocks) {
    if (is_like_published_layers(blocks().front(), context.settings)) family = "tensix_published";
  }
};

}  // namespace

Kernel layer_tensix_kernel() {
  return {"layer",
          "One decode step of a whole layer: norms, projections, RoPE, flash_decode, and the MLP or the experts",
          with_attention_stage_keys(layer_keys()), Planner::of<TensixLayer>()};
}

}  // namespace attnsim
