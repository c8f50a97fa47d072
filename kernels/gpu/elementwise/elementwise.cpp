// One of the layer's small kernels, alone.
#include <fmt/core.h>

#include <cmath>
#include <complex>
#include <numeric>

#include "base/error.h"
#include "kernels/gpu/elementwise/row_kernels.h"
#include "kernels/workloads/gemm/gemm_workload.h"

namespace attnsim {
namespace {

class Elementwise final : public GpuPlan {
 public:
  explicit Elementwise(const GpuPlanContext& context)
      : op_(context.settings.choice("op")), head_dim_(context.settings.integer("head_dim")) {
    const std::uint32_t m = context.settings.integer("m");
    const std::uint32_t n = context.settings.integer("n");
    const std::uint64_t stream = 3 * context.settings.wide_integer("seed");
    input_ = Matrix::random(stream, m, op_ == "silu_mul" ? 2 * n : n);
    residual_ = Matrix::random(stream + 1, m, n);
    gains_ = Matrix::random(stream + 2, 1, n);
    output_ = place_result(program, "out", m, n);
    program.launches.push_back(launch(place_matrix(program, "input", input_)));
    program.earlier_calls = context.settings.integer("earlier_calls");
    family = "elementwise";
    description = fmt::format("{} of {} x {} bf16 values", op_, m, n);
  }

  std::optional<Check> check(gpu::World& world) const override {
    const Array inputs = input_.to_array();
    Array expected = zeros(output_.rows, output_.columns);
    for (std::uint32_t row = 0; row < output_.rows; ++row) compute_row(row, row_of(inputs, row), row_of(expected, row));
    return compare_matrices(read_matrix(world, output_, true), expected, 0.01);
  }

  std::optional<Array> output(gpu::World& world) const override { return read_matrix(world, output_, false); }

 private:
  static constexpr double kEpsilon = 1e-5;

  /// A row's number is its position.
  double angle(std::uint32_t row, std::uint32_t pair) const { return row * std::pow(1e4, -2.0 * pair / head_dim_); }

  Matrix of_angles(double (*function)(double)) const {
    return {output_.rows, head_dim_ / 2,
            [this, function](std::uint32_t row, std::uint32_t pair, std::span<float> values) {
              for (float& value : values) value = static_cast<float>(function(angle(row, pair++)));
            }};
  }

  gpu::Launch launch(const DeviceMatrix& input) {
    const std::uint32_t n = output_.columns;
    if (op_ == "silu_mul")
      return rowwise::gate_launch(op_, {input.column_range(0, n), input.column_range(n, n), {output_}});
    if (op_ == "rope") {
      if (head_dim_ % 2 != 0 || input.columns % head_dim_ != 0)
        throw InputError("head_dim",
                         fmt::format("head_dim ({}) must be even, and divide n ({})", head_dim_, input.columns));
      const Matrix table = rowwise::rope_table(of_angles([](double radians) { return std::cos(radians); }),
                                               of_angles([](double radians) { return std::sin(radians); }));
      return rowwise::rope_launch(op_, place_matrix(program, "rope_table", table), {{input, output_}});
    }
    rowwise::Norm norm = {input, place_matrix(program, "gains", gains_), {output_}, kEpsilon};
    if (op_ == "add_rmsnorm") {
      norm.residual = place_matrix(program, "residual", residual_);
      norm.sum = place_result(program, "sum", input.rows, input.columns);
    }
    return rowwise::norm_launch(op_, norm);
  }

  void compute_row(std::uint32_t row, std::span<const float> in, std::span<float> out) const {
    if (op_ == "silu_mul") {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = in[i] / (1 + std::exp(-in[i])) * in[out.size() + i];
    } else if (op_ == "rope") {
      for (std::size_t i = 0; i < out.size(); i += 2) {
        const auto turned = std::complex<double>(in[i], in[i + 1]) * std::polar(1.0, angle(row, i % head_dim_ / 2));
        out[i] = static_cast<float>(turned.real());
        out[i + 1] = static_cast<float>(turned.imag());
      }
    } else {
      if (op_ == "add_rmsnorm") residual_.read(row, 0, out);
      std::ranges::transform(in, out, out.begin(), std::plus<>());
      const double squares = std::inner_product(out.begin(), out.end(), out.begin(), 0.0);
      const auto scale = static_cast<float>(1 / std::sqrt(squares / output_.columns + kEpsilon));
      const Array gains = gains_.to_array();
      for (std::size_t i = 0; i < out.size(); ++i) out[i] *= scale * gains.values[i];
    }
  }

  std::string op_;
  std::uint32_t head_dim_;
  Matrix input_;
  Matrix residual_;
  Matrix gains_;
  DeviceMatrix output_;
};

}  // namespace

Kernel elementwise_gpu_kernel() {
  using namespace keys;
  return {
      "elementwise",
      "One of the layer's small kernels: RMSNorm, RoPE or the SiLU gate",
      {shape("op", one_of({"rmsnorm", "add_rmsnorm", "rope", "silu_mul"}), "rmsnorm",
             "The operation; add_rmsnorm adds a residual first"),
       shape("m", integer(1, 1 << 20), "1", "Rows"), shape("n", integer(1, 1 << 20), "4096", "Columns of the result"),
       shape("head_dim", integer(2, 16384), "128", "Width of a head, for rope"),
       option("earlier_calls", integer(0, 1000), "0",
              "Calls just before this one, on other buffers, whose results L2 has yet to write back"),
       option("seed", integer(0), "0", "The seed for the random operands")},
      Planner::of<Elementwise>()};
}

}  // namespace attnsim
