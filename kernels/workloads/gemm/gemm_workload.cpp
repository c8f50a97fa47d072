#include "kernels/workloads/gemm/gemm_workload.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace attnsim {

WeightStorage WeightStorage::from(const Settings& settings) {
  const bool floats = settings.has("weight_type") && settings.choice("weight_type", {"int", "float"}) == "float";
  return {.bits = static_cast<std::uint32_t>(std::stoul(settings.choice("weight_bits", {"16", "8", "4"}))),
          .prepacked = settings.choice("weight_layout", {"plain", "prepacked"}) == "prepacked",
          .type = floats ? WeightType::kFloat : WeightType::kInt};
}

GemmWorkload GemmWorkload::from(const Settings& settings) {
  constexpr std::uint32_t kMaxSide = 1U << 20;
  GemmWorkload work = {.m = settings.integer("m", 1, kMaxSide),
                       .n = settings.integer("n", 1, kMaxSide),
                       .k = settings.integer("k", 1, kMaxSide),
                       .storage = WeightStorage::from(settings),
                       .seed = settings.wide_integer("seed", 0, INT64_MAX)};
  work.activations = Matrix::random(2 * work.seed, work.m, work.k);
  work.weights = Matrix::weights(2 * work.seed + 1, work.k, work.n);
  return work;
}

std::vector<Key> weight_keys() {
  return {{"weight_bits", "16", "16, 8 or 4; on Tensix that is bf16, bfp8_b or bfp4_b"},
          {"weight_type", "", "On a GPU, of 8- and 4-bit weights: int, or float for e4m3 (activations too) and mxfp4"},
          {"weight_layout", "plain", "plain, or prepacked in the order in which the kernel reads them"}};
}

std::vector<Key> gemm_keys() {
  return joined({{{"m", "1", "Rows of the activations and of the result"},
                  {"n", "4096", "Columns of the weights and of the result"},
                  {"k", "4096", "The inner dimension"},
                  {"seed", "0", "For the random operands"}},
                 weight_keys()});
}

Check compare_matrices(const Array& output, const Array& reference, double tolerance) {
  // A result of a few values is judged against the typical value, which is 1.
  const std::vector<float>& values = reference.values;
  if (values.size() < kFewValues) {
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    if (squares > 0) tolerance *= std::max(1.0, std::sqrt(static_cast<double>(values.size()) / squares));
  }
  ErrorTally tally(tolerance);
  const std::size_t columns = reference.shape[1];
  for (std::size_t row = 0; row < reference.shape[0]; ++row)
    tally.add_in_runs(row_of(output, row), row_of(reference, row));
  tally.end_group([&](std::uint64_t first, std::uint64_t count) {
    return fmt::format("row {}, columns {} to {}", first / columns, first % columns, first % columns + count - 1);
  });
  return tally.result();
}

}  // namespace attnsim
