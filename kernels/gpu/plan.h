// The kernel interface for GPUs.
#pragma once

#include "kernels/plan/kernel.h"
#include "models/gpu/program.h"

namespace attnsim {

namespace gpu {
class World;
}

struct GpuFamily {
  static constexpr ChipFamily kId = ChipFamily::kGpu;
  using Spec = gpu::ChipSpec;
  using Program = gpu::Program;
  using State = gpu::World;  ///< What a plan looks into after the run.
};

class GpuPlan : public Plan<GpuFamily> {
 public:
  /// Starts the program with the sources of the built-in kernels, which findings quote.
  GpuPlan();
};

using GpuPlanContext = PlanContext<GpuFamily>;

}  // namespace attnsim
