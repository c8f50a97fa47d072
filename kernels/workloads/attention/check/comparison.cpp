#include "kernels/workloads/attention/check/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace attnsim {
namespace {

// Many small roundings add up to nearly their expected error. One large cause may be several deviations off.
constexpr double kErrorMargin = 1.5;
constexpr double kPeakMargin = 3.5;
/// Past this share of the output, an error is a mismatch even if rounding explains it.
constexpr double kMostRounding = 0.5;

double ratio(double part, double whole) { return part == 0 ? 0 : part / whole; }

/// The errors of some rows, and what rounding allows them together.
class ErrorPool {
 public:
  void add(double error, const RowRounding& rounding, double unit = 1) {
    const auto in_units = [unit](double value) { return ratio(value, unit); };
    error_squares_ += std::pow(in_units(error), 2);
    expected_squares_ += std::pow(in_units(rounding.error), 2);
    size_squares_ += std::pow(in_units(rounding.size), 2);
    peak_ = std::max(peak_, in_units(rounding.peak));
  }

  double error() const { return std::sqrt(error_squares_); }
  double expected() const { return std::sqrt(expected_squares_); }
  double size() const { return std::sqrt(size_squares_); }
  double allowed() const { return kErrorMargin * expected() + kPeakMargin * peak_; }
  /// Above 1 the rows are wrong.
  double excess() const { return ratio(error(), allowed()); }

 private:
  double error_squares_ = 0;
  double expected_squares_ = 0;
  double size_squares_ = 0;
  double peak_ = 0;
};

/// The row that is furthest beyond what is allowed it.
struct WorstRow {
  double excess = 0;
  std::size_t row = 0;
  double amount = 0;

  void consider(const WorstRow& other) {
    if (other.excess > excess) *this = other;
  }
};

std::string name_of_row(const Array& array, std::size_t row) {
  const std::size_t heads = array.shape[1];
  const std::size_t queries = array.shape[2];
  return fmt::format("sequence {}, head {}, query {}", row / queries / heads, row / queries % heads, row % queries);
}

Difference difference_in(const Array& result, const Array& reference, std::size_t row, Columns columns) {
  const auto part = [&](const Array& array) {
    return std::span(array.values).subspan(row * array.shape[3] + columns.first, columns.count);
  };
  return Difference::of(part(result), part(reference));
}

/// How far a row's tally is off, in keys.
WorstRow judge_tally(const Probes& probes, const Array& result, const AttentionReference& reference, std::size_t row) {
  constexpr double kKeyMargin = 3;
  const RowRounding& rounding = reference.rounding[row];
  WorstRow worst;
  for (const auto& [columns, noise] :
       {std::pair(Probes::end_columns(), rounding.pair_noise), std::pair(probes.pair_columns(), rounding.pair_noise),
        std::pair(probes.run_columns(), rounding.run_noise)}) {
    const Difference difference = difference_in(result, reference.output, row, columns);
    const double error = std::sqrt(difference.error_squares);
    const double allowed = (kErrorMargin * std::sqrt(columns.count) + kPeakMargin) * noise +
                           kKeyMargin * rounding.key_error * std::sqrt(difference.reference_squares);
    worst.consider({ratio(error, allowed), row, error / std::sqrt(columns.count) / rounding.key_weight});
  }
  return worst;
}

}  // namespace

Check compare_attention(const Workload& work, const Array& result, const AttentionReference& reference) {
  ErrorPool whole;
  double reference_squares = 0;
  double worst_sequence = 0;
  WorstRow worst_row;
  WorstRow worst_tally;
  const bool has_probes = work.probes != nullptr && !reference.is_masked;
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    // Each row counts in units of its own rounding, so that rows which round badly hide no error in the others.
    ErrorPool of_sequence;
    for (std::uint32_t head = 0; head < work.heads; ++head) {
      for (std::uint32_t query = 0; query < work.q_len[sequence]; ++query) {
        const std::size_t row = (std::size_t{sequence} * work.heads + head) * result.shape[2] + query;
        const Difference difference = difference_in(result, reference.output, row, {0, work.v_head_dim});
        const double error = std::sqrt(difference.error_squares);
        // Scores beyond a float's range leave nothing to estimate.
        const RowRounding rounding =
            std::isfinite(reference.rounding[row].error) ? reference.rounding[row] : RowRounding{};
        ErrorPool of_row;
        of_row.add(error, rounding);
        of_sequence.add(error, rounding, of_row.allowed());
        whole.add(error, rounding);
        reference_squares += difference.reference_squares;
        worst_row.consider({of_row.excess(), row, ratio(error, rounding.size)});
        if (has_probes && work.probes->cancels(sequence, head, query))
          worst_tally.consider(judge_tally(*work.probes, result, reference, row));
      }
    }
    worst_sequence = std::max(worst_sequence, of_sequence.excess());
  }

  const double length = std::sqrt(reference_squares);
  const double allowed = std::min(whole.allowed(), kMostRounding * whole.size());
  Check check = {.rel_error = ratio(whole.error(), length),
                 .tolerance = ratio(allowed, length),
                 .rounding = ratio(whole.expected(), length)};
  // The test that fails by the most is the likeliest to name the cause.
  if (std::max({whole.excess(), worst_sequence, worst_row.excess}) > std::max(1.0, worst_tally.excess)) {
    check.detail =
        fmt::format("worst at {}, which is {:.3g}% off", name_of_row(result, worst_row.row), 100 * worst_row.amount);
  } else if (worst_tally.excess > 1) {
    check.detail =
        fmt::format("a key is lost, doubled or let in: the tally of {} is off by {:.2g} times a key's weight",
                    name_of_row(result, worst_tally.row), worst_tally.amount);
  } else if (whole.error() > allowed) {
    check.detail = "rounding may explain it, but this precision is too low for these tensors";
  }
  check.passed = check.detail.empty();
  return check;
}

std::optional<std::string> first_non_finite_row(const Array& result, const Array& reference) {
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    if (std::isfinite(reference.values[i]) && !std::isfinite(result.values[i]))
      return name_of_row(result, i / result.shape[3]);
  }
  return std::nullopt;
}

}  // namespace attnsim
