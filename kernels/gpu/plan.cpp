#include "kernels/gpu/plan.h"

#include "models/common/spec/embedded.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_gpu_sources();

GpuPlan::GpuPlan() {
  for (const EmbeddedFile& file : embedded_gpu_sources())
    program.sources.emplace(file.name.substr(file.name.rfind('/') + 1), file.bytes);
}

}  // namespace attnsim
