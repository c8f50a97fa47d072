#include "kernels/attention/comparison.h"

#include <fmt/core.h>

namespace attnsim {

ErrorTally compare_attention(const Workload& work, const Array& result, const Array& reference, double tolerance) {
  ErrorTally tally(tolerance);
  const std::size_t queries = result.shape[2];
  const std::size_t rows = result.values.size() / work.v_head_dim;
  // A long sequence's output is far smaller than a short one's.
  const std::size_t group_rows = std::size_t{work.heads} * work.v_head_dim < kFewValues ? rows : work.heads * queries;
  for (std::size_t first_row = 0; first_row < rows; first_row += group_rows) {
    for (std::size_t row = first_row; row < first_row + group_rows; ++row) {
      const auto part = [&](const Array& array) {
        return std::span(array.values).subspan(row * work.v_head_dim, work.v_head_dim);
      };
      tally.add(part(result), part(reference));
    }
    tally.end_group([&](std::uint64_t first, std::uint64_t /*count*/) {
      const std::uint64_t row = first_row + first / work.v_head_dim;
      return fmt::format("sequence {}, head {}, query {}", row / queries / work.heads, row / queries % work.heads,
                         row % queries);
    });
  }
  return tally;
}

}  // namespace attnsim
