// One decode step of a whole layer, on Tensix.
#include "kernels/tensix/layer/blocks_plan.h"

namespace attnsim {
namespace {

class TensixLayer final : public BlocksPlan {
 public:
  explicit TensixLayer(const TensixPlanContext& context) : BlocksPlan(context, layer_blocks) {}
};

}  // namespace

Kernel layer_tensix_kernel() {
  return {"layer",
          "One decode step of a whole layer: norms, projections, RoPE, flash_decode, and the MLP or the experts",
          with_attention_stage_keys(layer_keys()), Planner::of<TensixLayer>()};
}

}  // namespace attnsim
