#include "kernels/plan/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace attnsim {

void ErrorTally::add(std::span<const float> output, std::span<const float> reference,
                     const std::function<std::string()>& name) {
  double errors = 0;
  double references = 0;
  for (std::size_t i = 0; i < output.size(); ++i) {
    const double expected = reference[i];
    if (std::isfinite(expected)) references += expected * expected;
    // The packer turns NaN into infinity.
    if (output[i] == expected || (std::isnan(expected) && !std::isfinite(output[i]))) continue;
    if (std::isfinite(expected) && !std::isfinite(output[i]) && !first_non_finite_) first_non_finite_ = name();
    const double error = output[i] - expected;
    errors += std::isfinite(error) ? error * error : INFINITY;
  }
  error_squares_ += errors;
  reference_squares_ += references;
  values_ += output.size();
  if (errors / static_cast<double>(output.size()) <= worst_mean_square_) return;
  worst_mean_square_ = errors / static_cast<double>(output.size());
  worst_reference_mean_square_ = references / static_cast<double>(output.size());
  worst_name_ = name();
}

Check ErrorTally::result() const {
  constexpr double kPartAllowance = 5;
  const auto relative = [](double errors, double references) {
    return errors == 0 ? 0 : std::sqrt(errors / references);
  };
  const double overall = relative(error_squares_, reference_squares_);
  // A part whose own values are small is judged against the typical value.
  const double worst = relative(
      worst_mean_square_, std::max(worst_reference_mean_square_, reference_squares_ / static_cast<double>(values_)));
  Check check = {.passed = overall <= tolerance_ && worst <= kPartAllowance * tolerance_,
                 .rel_error = overall,
                 .tolerance = tolerance_};
  if (!check.passed) check.detail = fmt::format("worst at {}, which is {:.3g}% off", worst_name_, 100 * worst);
  return check;
}

}  // namespace attnsim
