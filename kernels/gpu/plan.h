// A GPU kernel as the simulator sees it: keys in, a plan out. Each folder kernels/gpu/NAME with a NAME.cpp defines
// `GpuKernel NAME_gpu_kernel()`, and the build registers it.
#pragma once

#include "base/files/npy.h"
#include "kernels/plan/inputs.h"
#include "kernels/plan/outline.h"
#include "kernels/plan/settings.h"
#include "kernels/workloads/check/check.h"
#include "models/gpu/program.h"

namespace attnsim {

namespace gpu {
class World;
}

class GpuPlan : public Outline {
 public:
  /// With the sources of the built-in kernels.
  GpuPlan();
  virtual ~GpuPlan() = default;

  /// After a complete run with values: raises findings about the outputs, and compares them if there is a reference.
  virtual std::optional<Check> check(gpu::World& world) const = 0;
  /// Nothing if the kernel has no output.
  virtual std::optional<Array> output(gpu::World& world) const = 0;
  /// That the problem needs, without padding; 0 if unknown.
  virtual double flops() const { return 0; }

  gpu::Program program;
};

struct GpuPlanContext {
  const Settings& settings;
  const gpu::ChipSpec& chip;
  Inputs& inputs;
};

struct GpuKernel {
  std::string_view name;
  std::string_view summary;
  std::vector<Key> keys;
  /// Throws InputError for a request that cannot run on the chip, and NotModelled for what the kernel lacks.
  std::unique_ptr<GpuPlan> (*plan)(const GpuPlanContext& context);
  /// For autotuning: sets of `key=value`, apart by spaces, of which the fastest is run. Null if there is no choice.
  std::vector<std::string> (*candidates)(const GpuPlanContext& context) = nullptr;
};

/// The name of the one that runs a user's file.
inline constexpr std::string_view kOwnGpuKernel = "FILE.cpp";

template <typename ConcretePlan>
std::unique_ptr<GpuPlan> make_gpu_plan(const GpuPlanContext& context) {
  return std::make_unique<ConcretePlan>(context);
}

const std::vector<GpuKernel>& all_gpu_kernels();

}  // namespace attnsim
