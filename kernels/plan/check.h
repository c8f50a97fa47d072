// Compares an output with its reference.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace attnsim {

/// The output against the reference.
struct Check {
  bool passed = false;
  double rel_error = 0;
  double tolerance = 0;
  std::string detail;  ///< Where it is worst, if it failed.
};

/// Sums up the error of an output, part by part. One bad part fails it, however many good ones there are.
class ErrorTally {
 public:
  explicit ErrorTally(double tolerance) : tolerance_(tolerance) {}

  /// `name` describes the part; it is called only if that is the worst so far.
  void add(std::span<const float> output, std::span<const float> reference, const std::function<std::string()>& name);
  Check result() const;
  /// The first part that is not finite where its reference is.
  const std::optional<std::string>& first_non_finite() const { return first_non_finite_; }

 private:
  double tolerance_;
  double error_squares_ = 0;
  double reference_squares_ = 0;
  std::uint64_t values_ = 0;
  double worst_mean_square_ = 0;
  double worst_reference_mean_square_ = 0;
  std::string worst_name_;
  std::optional<std::string> first_non_finite_;
};

}  // namespace attnsim
