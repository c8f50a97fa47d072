// The experts of a layer alone, on Tensix.
#include "kernels/tensix/layer/blocks_plan.h"

namespace attnsim {
namespace {

class TensixExperts final : public BlocksPlan {
 public:
  explicit TensixExperts(const TensixPlanContext& context) : BlocksPlan(context, experts_blocks) {}
};

}  // namespace

Kernel experts_tensix_kernel() {
  return {"experts", "The experts of a layer alone: routing, grouping, the grouped products and the weighted sum",
          with_stage_keys(experts_keys()), Planner::of<TensixExperts>()};
}

}  // namespace attnsim
