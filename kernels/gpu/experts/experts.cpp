// A layer's experts alone on a GPU.
#include "kernels/gpu/operations/blocks_plan.h"

namespace attnsim {
namespace {

struct GpuExperts final : GpuBlocksPlan {
  explicit GpuExperts(const GpuPlanContext& context) : GpuBlocksPlan(context, experts_blocks) {}
};

}  // namespace

Kernel experts_gpu_kernel() {
  return {"experts", "A layer's experts: top-k, a sort by expert, grouped products and the weighted sum",
          with_gpu_weight_keys(experts_keys()), Planner::of<GpuExperts>()};
}

}  // namespace attnsim
