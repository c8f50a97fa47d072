#include "models/common/numbers/math/vector_math.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// 2^n * e^r with |r| <= ln(2) / 2, and e^r from its Taylor series. Good to about 3e-7.
float exponential(float x) {
  constexpr float kLowest = -87.0F;
  constexpr float kHighest = 88.73F;
  constexpr float kRounder = 12582912.0F;  // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
  constexpr float kLn2High = 0.693359375F;
  constexpr auto kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
  const float shifted = x * std::numbers::log2e_v<float> + kRounder;
  const float n = shifted - kRounder;
  const float r = x - n * kLn2High - n * kLn2Low;
  const float series =
      1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  // 2^128 is no float, so a positive power comes as half of itself, times two.
  const bool is_halved = n > 0;
  const auto power = std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + (is_halved ? 126 : 127)) << 23);
  const float value = series * power * (is_halved ? 2.0F : 1.0F);
  const float bounded = x > kHighest ? kInfinity : value;
  return x < kLowest ? 0.0F : bounded;
}

/// From the series of atanh, on a mantissa near 1.
float logarithm(float x) {
  if (x == 0) return -kInfinity;
  if (!(x > 0)) return std::numeric_limits<float>::quiet_NaN();
  if (x == kInfinity) return x;
  if (x == 1) return 0;
  int exponent = 0;
  const double mantissa = std::frexp(double{x} * std::numbers::sqrt2, &exponent) * std::numbers::sqrt2;
  const double z = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int power = 13; power > 0; power -= 2) series = series * z * z + 1.0 / power;
  return static_cast<float>(2 * z * series + (exponent - 1) * std::numbers::ln2);
}

float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

/// Below this, adding an argument to 1 would lose more of it than a short series does.
constexpr float kSmall = 0.02F;

float hyperbolic_tangent(float x) { return std::abs(x) < kSmall ? x * (1 - x * x / 3) : 2 * sigmoid(2 * x) - 1; }

float softplus(float x, float beta, float threshold) {
  if (beta * x > threshold) return x;
  const float e = exponential(beta * x);
  return (e < kSmall ? e * (1 - e * (0.5F - e / 3)) : logarithm(1 + e)) / beta;
}

template <typename Function>
void map(const VectorOp& op, const Tile& first, const Tile& second, Tile& result, Function function) {
  const std::size_t run = op.columns == kTileSide ? op.rows * kTileSide : op.columns;
  for (std::size_t start = 0; start < op.rows * kTileSide; start += std::max<std::size_t>(run, kTileSide)) {
    // The tiles are the same or apart.
#pragma GCC ivdep
    for (std::size_t i = start; i < start + run; ++i) result.values[i] = function(first.values[i], second.values[i]);
  }
}

}  // namespace

std::string_view name_of(VectorFunction function) {
  constexpr std::array<std::string_view, kVectorFunctions> kNames = {
      "exp",       "recip",     "log",        "negative",   "softplus",   "sqrt",       "rsqrt",
      "relu",      "abs",       "square",     "sigmoid",    "silu",       "tanh",       "fill",
      "add_unary", "mul_unary", "binary_max", "binary_min", "add_binary", "sub_binary", "mul_binary"};
  return kNames.at(static_cast<std::size_t>(function));
}

ATTNSIM_VECTORISED
void apply(const VectorOp& op, const Tile& first, const Tile& second, Tile& result) {
  const std::uint32_t visited = op.columns == kTileSide ? ~0U : (1U << op.columns) - 1;
  for (std::uint32_t row = 0; row < op.rows; ++row) {
    const std::uint32_t inputs =
        op.function == VectorFunction::kFill ? 0 : first.undefined[row] | second.undefined[row];
    result.undefined[row] = (result.undefined[row] & ~visited) | (inputs & visited);
  }
  const float p = op.parameter;
  const auto unary = [&](auto function) { map(op, first, first, result, [=](float x, float) { return function(x); }); };
  const auto binary = [&](auto function) { map(op, first, second, result, function); };
  switch (op.function) {
    case VectorFunction::kExp: return unary([p](float x) { return exponential(p * x); });
    case VectorFunction::kReciprocal: return unary([](float x) { return 1 / x; });
    case VectorFunction::kLog: return unary(logarithm);
    case VectorFunction::kNegate: return unary([](float x) { return -x; });
    case VectorFunction::kSoftplus: return unary([&](float x) { return softplus(x, p, op.threshold); });
    case VectorFunction::kSqrt: return unary([](float x) { return std::sqrt(x); });
    case VectorFunction::kRsqrt: return unary([](float x) { return 1 / std::sqrt(x); });
    case VectorFunction::kRelu: return unary([](float x) { return std::max(x, 0.0F); });
    case VectorFunction::kAbs: return unary([](float x) { return std::abs(x); });
    case VectorFunction::kSquare: return unary([](float x) { return x * x; });
    case VectorFunction::kSigmoid: return unary(sigmoid);
    case VectorFunction::kSilu: return unary([](float x) { return x * sigmoid(x); });
    case VectorFunction::kTanh: return unary(hyperbolic_tangent);
    case VectorFunction::kFill: return unary([p](float) { return p; });
    case VectorFunction::kAddScalar: return unary([p](float x) { return x + p; });
    case VectorFunction::kMultiplyScalar: return unary([p](float x) { return x * p; });
    case VectorFunction::kMax: return binary([](float a, float b) { return std::max(a, b); });
    case VectorFunction::kMin: return binary([](float a, float b) { return std::min(a, b); });
    case VectorFunction::kAdd: return binary([](float a, float b) { return a + b; });
    case VectorFunction::kSubtract: return binary([](float a, float b) { return a - b; });
    case VectorFunction::kMultiply: return binary([](float a, float b) { return a * b; });
  }
}

}  // namespace attnsim
