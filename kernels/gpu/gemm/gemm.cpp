// The host plan of gemm on a GPU.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "kernels/gpu/gemm/product.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

/// With it, e4m3 holds random activations of up to 14 deviations.
constexpr float kActivationScale = 1.0F / 32;

/// Row r goes to matrix r % `matrices`.
std::vector<gemm::Problem> dealt_rows(std::uint32_t rows, std::uint32_t matrices) {
  std::vector<gemm::Problem> problems(matrices);
  for (std::uint32_t row = 0; row < rows; ++row) {
    gemm::Problem& problem = problems[row % matrices];
    problem.matrix = row % matrices;
    problem.input_rows.push_back(row);
    problem.result_rows.push_back(row);
  }
  return problems;
}

class GpuGemm final : public GpuPlan {
 public:
  explicit GpuGemm(const GpuPlanContext& context)
      : work_(GemmWorkload::from(context.settings)), matrices_(context.settings.integer_at_most("matrices", work_.m)) {
    Settings& settings = context.settings;
    const gemm::WeightFormat format = gemm::WeightFormat::of(work_.storage, settings);
    if (!format.converted() && work_.storage.prepacked && settings.is_given("weight_layout")) {
      throw InputError("weight_layout",
                       "on a GPU only integers and mxfp4 are prepacked; give weight_bits, or weight_layout=plain");
    }
    const auto weights = [this](std::uint32_t matrix) {
      return matrix == 0 ? work_.weights : Matrix::weights(mix(work_.seed) + matrix, work_.k, work_.n);
    };
    product_.weights = gemm::place_weights(program, "weights", matrices_, weights, format);
    place_activations(format);
    product_.result = place_result(program, "out", work_.m, work_.n);
    if (settings.flag("bias")) product_.bias = place_matrix(program, "bias", bias());
    if (matrices_ > 1) product_.problems = dealt_rows(work_.m, matrices_);
    const gemm::TilingChoices choices = gemm::TilingChoices::from(settings);
    const gemm::Tiling tiling = gemm::add_product(program, "gemm", product_, context.chip, choices);
    if (choices.cluster > tiling.cluster()) settings.disregard("cluster");

    if (matrices_ == 1 && format.bits == 16) family = "gemm_bf16";
    if (matrices_ == 1 && format.bits == 4 && !format.is_mxfp4() && format.layout.cooperative && !format.zero_points)
      family = "machete_w4a16";
    description =
        fmt::format("{} x {} {} activations by {}{} x {} {}{}\n{}", work_.m, work_.k, format.is_fp8() ? "e4m3" : "bf16",
                    matrices_ > 1 ? fmt::format("{} matrices of ", matrices_) : "", work_.k, work_.n, format.describe(),
                    product_.bias ? ", and a bias" : "", tiling.describe());
  }

  std::optional<Check> check(gpu::World& world) const override {
    Array input = read_matrix(world, product_.input.column_range(0, work_.k), false);
    for (float& value : input.values) value *= product_.input_scale;
    Array expected = zeros(work_.m, work_.n);
    for (const gemm::Problem& problem : dealt_rows(work_.m, matrices_)) expect_rows(input, problem, expected);
    return compare_matrices(read_matrix(world, product_.result, true), expected, product_.weights.format.tolerance());
  }

  double flops() const override { return work_.flops(); }

  std::optional<Array> output(gpu::World& world) const override { return read_matrix(world, product_.result, false); }

 private:
  Matrix bias() const { return Matrix::random(mix(work_.seed), matrices_, work_.n); }

  void place_activations(const gemm::WeightFormat& format) {
    product_.input_scale = format.is_fp8() ? kActivationScale : 1;
    const auto scaled = [read = work_.activations.read, scale = product_.input_scale](
                            std::uint32_t row, std::uint32_t column, std::span<float> values) {
      read(row, column, values);
      for (float& value : values) value /= scale;
    };
    product_.input =
        place_matrix(program, "activations", {work_.m, format.input_columns(work_.k), scaled}, format.input());
  }

  void expect_rows(const Array& input, const gemm::Problem& problem, Array& expected) const {
    const std::vector<std::uint32_t>& rows = problem.input_rows;
    Array left = zeros(rows.size(), work_.k);
    for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(row_of(input, rows[i]), row_of(left, i).begin());
    const Array sums = reference_product(left, product_.weights.meaning(problem.matrix));
    std::vector<float> added(work_.n);
    if (product_.bias) bias().read(problem.matrix, 0, added);
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::ranges::transform(row_of(sums, i), added, row_of(expected, rows[i]).begin(), std::plus());
  }

  GemmWorkload work_;
  std::uint32_t matrices_;
  gemm::Product product_;
};

}  // namespace

Kernel gemm_gpu_kernel() {
  using namespace keys;
  return {"gemm", "A matrix product by TMA and wgmma: in bf16 or fp8, or with mxfp4 or integer weights as in Machete",
          joined({gemm_keys(),
                  {shape("bias", flag(), "false", "A row of bf16 values is added to each row of the result"),
                   shape("matrices", integer(1, 4096), "1",
                         "The rows are dealt in turn to so many matrices of weights, as tokens are to experts")},
                  gemm::format_keys(),
                  gemm::tiling_keys()}),
          Planner::of<GpuGemm>()};
}

}  // namespace attnsim
