#include "kernels/attention/comparison.h"

#include <fmt/core.h>

namespace attnsim {

ErrorTally compare_attention(const Workload& work, const Array& result, const Array& reference, double tolerance) {
  ErrorTally tally(tolerance);
  const std::size_t queries = result.shape[2];
  for (std::size_t row = 0; row * work.v_head_dim < result.values.size(); ++row) {
    const auto part = [&](const Array& array) {
      return std::span(array.values).subspan(row * work.v_head_dim, work.v_head_dim);
    };
    tally.add(part(result), part(reference), [&] {
      return fmt::format("sequence {}, head {}, query {}", row / queries / work.heads, row / queries % work.heads,
                         row % queries);
    });
  }
  return tally;
}

}  // namespace attnsim
