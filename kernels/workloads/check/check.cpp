#include "kernels/workloads/check/check.h"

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

Difference Difference::of(std::span<const float> output, std::span<const float> reference) {
  Difference part;
  for (std::size_t i = 0; i < output.size(); ++i) {
    const double expected = reference[i];
    if (std::isfinite(expected)) part.reference_squares += expected * expected;
    // The packer turns NaN into infinity.
    if (output[i] == expected || (std::isnan(expected) && !std::isfinite(output[i]))) continue;
    part.has_non_finite |= std::isfinite(expected) && !std::isfinite(output[i]);
    const double error = output[i] - expected;
    part.error_squares += std::isfinite(error) ? error * error : INFINITY;
  }
  return part;
}

void ErrorTally::add(std::span<const float> output, std::span<const float> reference) {
  const Part part = {Difference::of(output, reference), static_cast<std::uint32_t>(output.size())};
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

double ErrorTally::Part::error_against(double mean_square) const {
  return relative(error_squares, std::max(reference_squares, mean_square * values));
}

void ErrorTally::end_group(const Namer& name) {
  double squares = 0;
  double values = 0;
  for (const Part& part : group_) {
    squares += part.reference_squares;
    values += part.values;
  }
  values_ += values;
  const bool has_scale = values >= kFewValues && squares > 0;
  const double mean_square = has_scale ? squares / values : 0;
  const auto badness = [&](const Part& part) {
    return has_scale ? part.error_against(mean_square) : part.error_squares;
  };
  const auto worst = std::ranges::max_element(group_, {}, badness);
  std::uint64_t first = 0;
  for (const Part& part : group_) {
    if (part.has_non_finite && !first_non_finite_) first_non_finite_ = name(first, part.values);
    if (&part == &*worst && !has_scale) unscaled_.emplace_back(part, name(first, part.values));
    if (&part == &*worst && has_scale && badness(part) > worst_)
      std::tie(worst_, worst_name_) = std::pair(badness(part), name(first, part.values));
    first += part.values;
  }
  group_.clear();
}

Check ErrorTally::result() const {
  constexpr double kPartAllowance = 5;
  std::pair worst(worst_, worst_name_);
  for (const auto& [part, name] : unscaled_) {
    const double error = part.error_against(reference_squares_ / values_);
    if (error > worst.first) worst = {error, name};
  }
  const double overall = relative(error_squares_, reference_squares_);
  Check check = {.passed = overall <= tolerance_ && worst.first <= kPartAllowance * tolerance_,
                 .rel_error = overall,
                 .tolerance = tolerance_};
  if (!check.passed) check.detail = fmt::format("worst at {}, which is {:.3g}% off", worst.second, 100 * worst.first);
  return check;
}

}  // namespace attnsim
