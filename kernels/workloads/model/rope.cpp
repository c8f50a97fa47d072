#include "kernels/workloads/model/rope.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace attnsim {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;

/// 0 up to `from`, 1 from `to` on, and a straight line between them.
double ramp(double value, double from, double to) {
  if (from == to) return value > from ? 1 : 0;
  return std::clamp((value - from) / (to - from), 0.0, 1.0);
}

/// How much of the slowed frequency YaRN blends in. Its ramp runs over the pairs' indices.
double yarn_share(const RopeSpec& rope, double columns, double pair) {
  const auto pair_with = [&](double turns) {
    return columns * std::log(rope.trained_length / (turns * kFullTurn)) / (2 * std::log(rope.theta));
  };
  const double first = rope.blends_whole_pairs ? std::floor(pair_with(rope.many_turns)) : pair_with(rope.many_turns);
  const double last = rope.blends_whole_pairs ? std::ceil(pair_with(rope.few_turns)) : pair_with(rope.few_turns);
  return ramp(pair, std::max(first, 0.0), std::min(last, columns - 1));
}

double scaled_frequency(const RopeSpec& rope, double columns, std::uint32_t pair, std::uint32_t length) {
  const double plain = std::pow(rope.theta, -2.0 * pair / columns);
  const double slowed = plain / rope.factor;
  switch (rope.scaling) {
    case RopeSpec::Scaling::kNone: return plain;
    case RopeSpec::Scaling::kLinear:
    case RopeSpec::Scaling::kProportional: return slowed;
    case RopeSpec::Scaling::kDynamic: {
      const double excess = std::max(1.0, static_cast<double>(length) / rope.trained_length) - 1;
      return pair == 0 ? plain : plain * std::pow(1 + rope.factor * excess, -2.0 * pair / (columns - 2));
    }
    case RopeSpec::Scaling::kLlama3:
      return std::lerp(slowed, plain, ramp(rope.trained_length * plain / kFullTurn, rope.few_turns, rope.many_turns));
    case RopeSpec::Scaling::kYarn: return std::lerp(plain, slowed, yarn_share(rope, columns, pair));
    case RopeSpec::Scaling::kLongRope: break;
  }
  const std::vector<double>& factors = length > rope.trained_length ? rope.long_factors : rope.short_factors;
  return plain / factors.at(std::min<std::size_t>(pair, factors.size() - 1));
}

}  // namespace

std::uint32_t RopeSpec::paired_columns(std::uint32_t width) const {
  return (scaling == Scaling::kProportional ? width : static_cast<std::uint32_t>(width * fraction)) & ~1U;
}

std::vector<double> RopeSpec::frequencies(std::uint32_t width, std::uint32_t length) const {
  std::vector<double> all(static_cast<std::uint32_t>(width * fraction) / 2);
  for (std::uint32_t pair = 0; pair < all.size(); ++pair)
    all[pair] = scaled_frequency(*this, paired_columns(width), pair, length);
  return all;
}

}  // namespace attnsim
