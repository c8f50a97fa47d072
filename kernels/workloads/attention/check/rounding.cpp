#include "kernels/workloads/attention/check/rounding.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace attnsim {
namespace {

constexpr double square(double value) { return value * value; }

// Relative errors are averaged over mantissas that are spread evenly in their logarithm.
constexpr double kMeanOfInverse = 0.721;
constexpr double kMeanSquareOfInverse = 0.541;

/// The variance of the relative error of rounding to so many bits of mantissa.
constexpr double rounding_variance(std::uint32_t bits) { return kMeanSquareOfInverse / 12 / square(1U << bits); }
constexpr double kBf16 = rounding_variance(kBf16MantissaBits);
/// bfp8_b keeps 7 bits of the largest of 16 values, which is two to four times the typical one.
constexpr double kBfp8 = square(0.01);

/// The relative error of cutting a bf16 value down to so many bits of mantissa. It is always a loss.
struct Cut {
  explicit Cut(std::uint32_t bits)
      : mean(kMeanOfInverse / 2 * (1.0 / (1U << bits) - 1.0 / (1U << kBf16MantissaBits))),
        variance(rounding_variance(bits) - kBf16) {}

  double mean;
  double variance;
};

RowArray column_variances(const RowMatrix& rows) {
  return (rows.rowwise() - rows.colwise().mean()).array().square().colwise().mean();
}

RowMatrix dropped_bits(const RowMatrix& rows, std::uint32_t kept_bits) {
  return rows.unaryExpr([kept_bits](float value) {
    return value - std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & ~(0x7FFFFFU >> kept_bits));
  });
}

/// The sum of the squares of a dot product's partial sums, after each tile but the last.
double partial_sum_squares(const RowArray& terms) {
  double sum = 0;
  double squares = 0;
  for (Eigen::Index first = 0; first + kTileSide < terms.size(); first += kTileSide) {
    sum += terms.segment(first, kTileSide).sum();
    squares += sum * sum;
  }
  return squares;
}

/// The error of a score is that of its weight only while it is small. This is how much more a rare one can do.
double exponential_growth(double variance) {
  const double rare = std::min(6 * std::sqrt(variance), 30.0);
  return rare > 0 ? std::expm1(rare) / rare : 1;
}

}  // namespace

RoundingModel::RoundingModel(const Precision& precision, float soft_cap, const RowMatrix& keys, const RowMatrix& values)
    : precision_(precision),
      soft_cap_(soft_cap),
      key_means_(keys.colwise().mean()),
      key_variances_(column_variances(keys)),
      cut_variances_(column_variances(dropped_bits(keys, precision.key_bits))),
      value_unit_(values.isZero(0) ? 1 : values.cwiseAbs().maxCoeff()),
      mean_direction_((values / value_unit_).colwise().mean().normalized()) {
  const RowArray squares = (values / value_unit_).colwise().squaredNorm();
  column_share_ = values.isZero(0) ? 1 : squares.maxCoeff() / squares.sum();
}

RowArray RoundingModel::squares_of(const Eigen::Ref<const RowMatrix>& values) const {
  return (values * (1 / value_unit_)).rowwise().squaredNorm().transpose();
}

/// Of the error in each key's score.
RowArray RoundingModel::score_variances(const Row& row) const {
  const Cut query_cut(precision_.query_bits);
  const Cut key_cut(precision_.key_bits);
  const RowArray mean_terms = row.query * key_means_;
  const RowArray term_variances = row.query.square() * key_variances_;
  const double spread = term_variances.sum();
  // An outlier channel can make most of a high score, and its error is then not averaged with the others'.
  const double concentration = spread > 0 ? (term_variances / spread).square().sum() : 0;

  const double query_variance = (precision_.rounds_operands ? kBf16 : 0) + query_cut.variance;
  double constant = query_variance * spread + (row.query.square() * cut_variances_).sum();
  double per_deviation = (query_variance + key_cut.variance) * concentration;
  // Cut operands shrink all scores alike, and so does a scale that is held in bf16.
  double shrinking = query_cut.mean + key_cut.mean;
  double by_rescaling = 0;
  if (precision_.sum_roundings != 0) {
    shrinking += query_cut.mean + std::sqrt(kBf16);
    // The factors that bring a running sum to a new maximum change the weights of all keys before.
    constexpr double kRescalings = 3;
    by_rescaling = kRescalings * (kBf16 + query_cut.variance + square(query_cut.mean));
  }
  double per_depth = 0;
  if (precision_.has_bf16_accumulator) {
    const double partial_sums = std::floor(static_cast<double>(row.query.size() - 1) / kTileSide);
    constant += kBf16 * (partial_sum_squares(mean_terms) + partial_sums * spread / 4);
    per_deviation += kBf16 * partial_sums / 2;
    per_depth = kBf16;
  }

  const auto from = [](const auto& scores, float centre, double factor) {
    return (scores - centre).square() * static_cast<float>(factor);
  };
  const double per_size = rounding_variance(precision_.score_bits);
  RowArray variances = static_cast<float>(constant) + from(row.uncapped, 0, per_size) +
                       from(row.uncapped, mean_terms.sum(), per_deviation);
  if (soft_cap_ != 0) {
    // The argument of tanh is rounded, and its slope damps all errors so far. A GPU's tanh is good to about 10 bits.
    constexpr std::uint32_t kTanhBits = 10;
    variances = (variances + from(row.uncapped, 0, per_size)) * (1 - (row.scores / soft_cap_).square()).square() +
                from(row.scores, 0, rounding_variance(std::min(precision_.score_bits, kTanhBits)));
  }
  return variances + static_cast<float>(by_rescaling) + from(row.scores, row.scores.maxCoeff(), per_depth) +
         from(row.scores, (row.scores * row.weights).sum(), square(shrinking));
}

/// Of the relative error in the keys' share. Without a sink, an error that all scores have in common does nothing.
double RoundingModel::sink_variance(const Row& row, const RowArray& variances) const {
  if (!row.sink) return 0;
  const Cut query_cut(precision_.query_bits);
  const double level = (row.scores * row.weights).sum();
  const double per_level = (precision_.rounds_operands ? kBf16 : 0) + query_cut.variance +
                           square(query_cut.mean + Cut(precision_.key_bits).mean);
  const double per_logit = precision_.sum_roundings != 0 ? kBf16 : rounding_variance(precision_.score_bits);
  const double of_logits = per_level * square(level) + (variances * row.weights.square()).sum() +
                           per_logit * (square(row.sink->logit) + 2 * square(row.sink->logit - level) + 2);
  return square(1 - row.sink->keys_share) * of_logits;
}

/// A row of few keys has fewer than the kernel's longest.
double RoundingModel::sum_roundings(const Row& row) const {
  constexpr std::uint32_t kMostPerTile = 5;
  return std::min<std::uint64_t>(precision_.sum_roundings, kMostPerTile * (row.weights.size() / kTileSide + 2));
}

/// The relative error of the whole row that does not average out.
double RoundingModel::scale_bias(const Row& row) const {
  // A bf16 sum that holds one heavy key rounds each of the small, like terms after it in the same direction.
  const double heaviest = row.weights.maxCoeff();
  const double drift = std::min(1 - heaviest, heaviest * sum_roundings(row) * std::sqrt(kBf16) / 2);
  return std::hypot(drift, Cut(precision_.key_bits).mean + 2 * Cut(precision_.query_bits).mean);
}

RowRounding RoundingModel::of(const Row& row) const {
  const RowArray variances = score_variances(row);
  const RowArray shares = row.weights.square() * row.value_squares;
  // The output's squared length if the values were independent. If it is longer, errors may add up as they do.
  const float independent = shares.sum();
  const Eigen::RowVectorXf output = row.output / value_unit_;
  const double size = std::max(output.norm(), std::sqrt(independent));
  if (size == 0) return {};

  // From here on, each cause's error is a variance relative to `size`. An error in a score moves the output towards
  // that key's value, so it does nothing to what all values have in common.
  const double uncommon = std::max<double>(independent, output.squaredNorm() - square(output.dot(mean_direction_)));
  const RowArray distances = shares * (1 - row.weights).square() + row.weights.square() * (independent - shares).max(0);
  const RowArray by_score = variances * distances / independent * static_cast<float>(uncommon / square(size));
  const double by_weight = rounding_variance(precision_.weight_bits) + Cut(precision_.query_bits).variance;
  const double by_sums = kBf16 * sum_roundings(row) / 2;
  const double by_value =
      Cut(precision_.key_bits).variance + by_sums + (is_block_format(precision_.output) ? kBfp8 : kBf16);
  const double scattered = by_score.sum() + by_weight + by_value;

  // The sum of the weights, and its reciprocal, scale the whole row.
  const double scale_variance =
      (precision_.sum_roundings != 0 ? by_sums + 2 * by_weight : 0) + sink_variance(row, variances);
  const double scale = scale_variance + square(scale_bias(row));
  const double scaled_share = square(output.norm() / size);

  const double by_one_score =
      std::min(1.0, by_score.maxCoeff() * square(exponential_growth((variances * row.weights).sum())));
  const double by_one_key = by_one_score + by_weight * shares.maxCoeff() / independent;
  const double peak = std::max({by_one_key, scattered * column_share_, scale_variance * scaled_share});

  RowRounding rounding = {.size = size * value_unit_};
  rounding.error = rounding.size * std::sqrt(scattered + scale * scaled_share);
  rounding.peak = rounding.size * std::sqrt(peak);
  rounding.key_error = std::sqrt(variances.maxCoeff() + by_weight + by_value + scale);
  add_tally_noise(row, rounding);
  for (double* amount : {&rounding.size, &rounding.error, &rounding.peak, &rounding.key_weight, &rounding.pair_noise,
                         &rounding.run_noise})
    *amount *= row.sink ? row.sink->keys_share : 1;
  return rounding;
}

/// Keys that should cancel get weights that are rounded differently only where a split, or a block that raises the
/// maximum, parts them. A bf16 sum also rounds what a half of a run leaves in it.
void RoundingModel::add_tally_noise(const Row& row, RowRounding& rounding) const {
  constexpr double kMostSplits = 144;
  constexpr double kRaisings = 4;
  const auto keys = static_cast<double>(row.weights.size());
  const double typical = row.weights.square().sum() / keys;
  const double parted = std::min(keys / 16, kMostSplits) * typical + kRaisings * square(row.weights.maxCoeff());
  rounding.key_weight = std::sqrt(typical);
  double pair_variance = 2 * rounding_variance(precision_.weight_bits) * parted;
  // A block format rounds the tally by the size of the columns beside it.
  if (is_block_format(precision_.output))
    pair_variance +=
        kBfp8 * square(row.output.head(std::min<Eigen::Index>(kFaceSide, row.output.size())).abs().maxCoeff());
  double run_variance = 4 * pair_variance;
  if (precision_.sum_roundings != 0) {
    const double roundings =
        3 * keys / precision_.block_keys + (precision_.has_bf16_accumulator ? keys / kTileSide : 0);
    run_variance += 4 * 4 * (kBf16 + Cut(precision_.query_bits).variance) * parted + 8 * kBf16 * typical * roundings;
  }
  rounding.pair_noise = std::sqrt(pair_variance);
  rounding.run_noise = std::sqrt(run_variance);
}

}  // namespace attnsim
