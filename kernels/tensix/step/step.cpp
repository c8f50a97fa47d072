// One decode step of a whole model, on Tensix.
#include "kernels/tensix/layer/blocks_plan.h"

namespace attnsim {
namespace {

class TensixStep final : public BlocksPlan {
 public:
  explicit TensixStep(const TensixPlanContext& context) : BlocksPlan(context, step_blocks) {}
};

}  // namespace

Kernel step_tensix_kernel() {
  return {"step", "One decode step of a whole model: each kind of layer once, then the last norm and the head",
          with_attention_stage_keys(step_keys()), Planner::of<TensixStep>()};
}

}  // namespace attnsim
