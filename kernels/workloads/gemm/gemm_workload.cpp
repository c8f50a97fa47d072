#include "kernels/workloads/gemm/gemm_workload.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace attnsim {

WeightStorage WeightStorage::from(Settings& settings) {
  const bool floats = settings.has("weight_type") && settings.choice("weight_type") == "float";
  return {.bits = settings.integer("weight_bits"),
          .prepacked = settings.choice("weight_layout") == "prepacked",
          .type = floats ? WeightType::kFloat : WeightType::kInt};
}

GemmWorkload GemmWorkload::from(Settings& settings) {
  GemmWorkload work = {.m = settings.integer("m"),
                       .n = settings.integer("n"),
                       .k = settings.integer("k"),
                       .storage = WeightStorage::from(settings),
                       .seed = settings.wide_integer("seed")};
  work.activations = Matrix::random(2 * work.seed, work.m, work.k);
  work.weights = Matrix::weights(2 * work.seed + 1, work.k, work.n);
  return work;
}

std::vector<Key> weight_keys() {
  using namespace keys;
  return {storage("weight_bits", one_of({"16", "8", "4"}), "16",
                  "Bits of a weight; on Tensix that is bf16, bfp8_b or bfp4_b"),
          storage("weight_type", one_of({"int", "float"}), "",
                  "On a GPU, for 8- and 4-bit weights: float is e4m3 (activations too) or mxfp4"),
          storage("weight_layout", one_of({"plain", "prepacked"}), "plain",
                  "Prepacked weights lie in the order in which the kernel reads them")};
}

std::vector<Key> gemm_keys() {
  using namespace keys;
  const KeyType side = integer(1, 1 << 20);
  return joined({{shape("m", side, "1", "Rows of the activations and of the result"),
                  shape("n", side, "4096", "Columns of the weights and of the result"),
                  shape("k", side, "4096", "The inner dimension"),
                  option("seed", integer(0), "0", "The seed for the random operands")},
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
