// The host plan of gemm on a GPU.
#include <fmt/core.h>

#include "kernels/gpu/common/matrix_buffers.h"
#include "kernels/gpu/gemm/gemm_kernel.h"

namespace attnsim {
namespace {

class GpuGemm final : public GpuPlan {
 public:
  explicit GpuGemm(const GpuPlanContext& context) : work_(GemmWorkload::from(context.settings)) {
    product_.format = gemm::WeightFormat::from(context.settings);
    product_.weights = gemm::place_weights(program, "weights", work_.weights, product_.format);
    product_.tiling =
        gemm::Tiling::choose({work_.m, work_.n, work_.k}, product_.format, context.settings, context.chip);
    Matrix padded = work_.activations;
    padded.columns = gemm::padded_depth(work_.k);
    product_.activations = place_matrix(program, "activations", padded).first;
    result_ = place_result(program, "out", work_.m, work_.n);
    product_.result = result_.first;
    add_launches(program, "gemm", product_);
    const gemm::WeightFormat& format = product_.format;
    if (!format.quantised()) family = "gemm_bf16";
    if (format.bits == 4 && format.layout.cooperative && !format.zero_points) family = "machete_w4a16";
    description = fmt::format("{} x {} bf16 activations by {} x {} {}\n{}", work_.m, work_.k, work_.k, work_.n,
                              product_.format.describe(), product_.tiling.describe());
  }

  std::optional<Check> check(gpu::World& world) const override {
    return compare_matrices(read_matrix(world, result_, true),
                            reference_product(work_.activations.to_array(), product_.weights.meaning),
                            product_.format.tolerance());
  }

  double flops() const override { return work_.flops(); }

  std::optional<Array> output(gpu::World& world) const override { return read_matrix(world, result_, false); }

 private:
  GemmWorkload work_;
  gemm::Product product_;
  DeviceMatrix result_;
};

}  // namespace

Kernel gemm_gpu_kernel() {
  return {"gemm", "A matrix product by TMA and wgmma: bf16 weights, or 4- and 8-bit ones as in Machete",
          joined({gemm_keys(), gemm::format_keys(), gemm::tiling_keys()}), Planner::of<GpuGemm>()};
}

}  // namespace attnsim
