#include "kernels/attention/comparison.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace attnsim {
namespace {

/// What an even average of a sequence's values comes to by chance. Rounding errors are of that scale even where the
/// values happen to cancel.
double chance_output(const Workload& work, std::uint32_t sequence) {
  constexpr std::uint32_t kSamples = 32;
  const std::uint64_t length = work.kv_len[sequence];
  std::vector<float> row(work.v_head_dim);
  double squares = 0;
  for (std::uint32_t sample = 0; sample < kSamples; ++sample) {
    work.value.read(sequence, sample % work.kv_heads, sample * length / kSamples, 0, row);
    squares = std::inner_product(row.begin(), row.end(), row.begin(), squares);
  }
  return std::sqrt(squares / kSamples / work.v_head_dim / static_cast<double>(length));
}

}  // namespace

ErrorTally compare_attention(const Workload& work, const Array& result, const Array& reference, double tolerance) {
  ErrorTally tally(tolerance);
  const std::size_t queries = result.shape[2];
  const std::size_t rows = work.heads * queries;
  // A long sequence's output is far smaller than a short one's.
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    for (std::size_t row = sequence * rows; row < (sequence + 1) * rows; ++row) {
      const auto part = [&](const Array& array) {
        return std::span(array.values).subspan(row * work.v_head_dim, work.v_head_dim);
      };
      tally.add(part(result), part(reference));
    }
    const auto name = [&](std::uint64_t first, std::uint64_t count) {
      return fmt::format("sequence {}, head {}, query {}", sequence, first / count / queries, first / count % queries);
    };
    tally.end_group(name, chance_output(work, sequence));
  }
  return tally;
}

}  // namespace attnsim
