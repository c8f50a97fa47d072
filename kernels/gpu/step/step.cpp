// A whole decode step on a GPU.
#include "kernels/gpu/operations/blocks_plan.h"

namespace attnsim {
namespace {

struct GpuStep final : GpuBlocksPlan {
  explicit GpuStep(const GpuPlanContext& context) : GpuBlocksPlan(context, step_blocks) {}
};

}  // namespace

Kernel step_gpu_kernel() {
  return {"step", "One decode step of a whole model: each kind of layer once, then the output head",
          with_gpu_layer_keys(step_keys()), Planner::of<GpuStep>()};
}

}  // namespace attnsim
