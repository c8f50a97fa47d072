// One of a model's layers on a GPU.
#include "kernels/gpu/operations/blocks_plan.h"

namespace attnsim {
namespace {

struct GpuLayer final : GpuBlocksPlan {
  explicit GpuLayer(const GpuPlanContext& context) : GpuBlocksPlan(context, layer_blocks) {}
};

}  // namespace

Kernel layer_gpu_kernel() {
  return {"layer", "One decode step of a layer: norms, projections, RoPE, FlashAttention-3, and the MLP or experts",
          with_gpu_layer_keys(layer_keys()), Planner::of<GpuLayer>()};
}

}  // namespace attnsim
