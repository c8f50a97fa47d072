#include "kernels/plan/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace attnsim {
namespace {

double relative(double error_squares, double reference_squares) {
  return error_squares == 0 ? 0 : std::sqrt(error_squares / reference_squares);
}

}  // namespace

void ErrorTally::add(std::span<const float> output, std::span<const float> reference) {
  Part part = {.values = static_cast<std::uint32_t>(output.size())};
  for (std::size_t i = 0; i < output.size(); ++i) {
    const double expected = reference[i];
    if (std::isfinite(expected)) part.reference_squares += expected * expected;
    // The packer turns NaN into infinity.
    if (output[i] == expected || (std::isnan(expected) && !std::isfinite(output[i]))) continue;
    part.has_non_finite |= std::isfinite(expected) && !std::isfinite(output[i]);
    const double error = output[i] - expected;
    part.error_squares += std::isfinite(error) ? error * error : INFINITY;
  }
  error_squares_ += part.error_squares;
  reference_squares_ += part.reference_squares;
  group_.push_back(part);
}

void ErrorTally::add_in_runs(std::span<const float> output, std::span<const float> reference) {
  constexpr std::size_t kRun = 128;
  for (std::size_t first = 0; first < output.size();) {
    // A short last run joins the one before.
    const std::size_t count = output.size() - first < 2 * kRun ? output.size() - first : kRun;
    add(output.subspan(first, count), reference.subspan(first, count));
    first += count;
  }
}

void ErrorTally::end_group(const Namer& name) {
  double squares = 0;
  double values = 0;
  for (const Part& part : group_) {
    squares += part.reference_squares;
    values += part.values;
  }
  std::uint64_t first = 0;
  for (const Part& part : group_) {
    if (part.has_non_finite && !first_non_finite_) first_non_finite_ = name(first, part.values);
    const double error = relative(part.error_squares, std::max(part.reference_squares, squares / values * part.values));
    if (error > worst_) std::tie(worst_, worst_name_) = std::pair(error, name(first, part.values));
    first += part.values;
  }
  group_.clear();
}

Check ErrorTally::result() const {
  constexpr double kPartAllowance = 5;
  const double overall = relative(error_squares_, reference_squares_);
  Check check = {.passed = overall <= tolerance_ && worst_ <= kPartAllowance * tolerance_,
                 .rel_error = overall,
                 .tolerance = tolerance_};
  if (!check.passed) check.detail = fmt::format("worst at {}, which is {:.3g}% off", worst_name_, 100 * worst_);
  return check;
}

}  // namespace attnsim
