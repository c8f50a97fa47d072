// Compares an output with its reference.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace attnsim {

/// The output against the reference.
struct Check {
  bool passed = false;
  double rel_error = 0;
  double tolerance = 0;
  std::optional<double>
      rounding;        ///< The `rel_error` that rounding alone is expected to give, where that is worked out.
  std::string detail;  ///< Where it is worst, if it failed.
};

/// Of some values of an output from their reference.
struct Difference {
  double error_squares = 0;
  double reference_squares = 0;
  bool has_non_finite = false;  ///< Where the reference is finite.

  static Difference of(std::span<const float> output, std::span<const float> reference);
};

/// Fewer values than this may all be near zero, or far off, by chance.
inline constexpr std::size_t kFewValues = 32;

/// Sums up the error of an output, part by part. One bad part fails it, however many good ones there are.
class ErrorTally {
 public:
  /// Describes a part by the place of its values among those of its group.
  using Namer = std::function<std::string(std::uint64_t first, std::uint64_t count)>;

  explicit ErrorTally(double tolerance) : tolerance_(tolerance) {}

  void add(std::span<const float> output, std::span<const float> reference);
  /// For values that have no parts of their own.
  void add_in_runs(std::span<const float> output, std::span<const float> reference);
  /// Judges the parts since the last call, which should be of like size: one whose own values are small is judged
  /// against their typical value. A group of few values, or of zeros, takes the whole output's.
  void end_group(const Namer& name);

  Check result() const;
  /// The first part that is not finite where its reference is.
  const std::optional<std::string>& first_non_finite() const { return first_non_finite_; }

 private:
  struct Part : Difference {
    std::uint32_t values = 0;

    double error_against(double mean_square) const;
  };

  double tolerance_;
  double error_squares_ = 0;
  double reference_squares_ = 0;
  double values_ = 0;
  std::vector<Part> group_;
  std::vector<std::pair<Part, std::string>> unscaled_;  ///< The worst of each group that has no typical value.
  double worst_ = 0;
  std::string worst_name_;
  std::optional<std::string> first_non_finite_;
};

}  // namespace attnsim
