#include "models/common/numbers/math/row_math.h"

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

/// Eight running results, so that the order does not depend on the host's vector width.
template <typename Combine>
float fold_row(std::span<const float> values, float start, Combine combine) {
  std::array<float, 8> lanes;
  lanes.fill(start);
  std::size_t i = 0;
  for (; i + lanes.size() <= values.size(); i += lanes.size()) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] = combine(lanes[lane], values[i + lane]);
  }
  for (; i < values.size(); ++i) start = combine(start, values[i]);
  for (const float lane : lanes) start = combine(start, lane);
  return start;
}

/// Taylor's series about the nearest integer. Results too small for a normal float are zero.
inline float power_of_two(float exponent) {
  constexpr float kRounder = 0x1.8p23F;
  const float above = exponent < -127 ? -127 : exponent;
  const float clamped = above > 128 ? 128 : above;
  const float shifted = clamped + kRounder;
  const float x = (clamped - (shifted - kRounder)) * std::numbers::ln2_v<float>;
  const float series = 1 + x * (1 + x * (1.F / 2 + x * (1.F / 6 + x * (1.F / 24 + x * (1.F / 120 + x * (1.F / 720))))));
  return series * std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127) << 23 & 0x7F800000U);
}

}  // namespace

ATTNSIM_VECTORISED
void exp2_of_row(std::span<float> values, float scale, float offset) {
  const float scaled_offset = scale * offset;
  for (float& value : values) value = power_of_two(scale * value - scaled_offset);
}

float exp2_of(float value) { return power_of_two(value); }

float tanh_of(float value) {
  // Near zero the subtraction below would leave few digits.
  const float square = value * value;
  if (square < 0.01F) return value * (1 - square * (1.F / 3 - square * (2.F / 15)));
  return 1 - 2 / (power_of_two(2 * std::numbers::log2e_v<float> * value) + 1);
}

float log2_of(float value) {
  int exponent = 0;
  const double mantissa = std::frexp(value, &exponent);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int power = 17; power >= 1; power -= 2) series = series * ratio * ratio + 1.0 / power;
  return static_cast<float>(exponent + 2 * ratio * series * std::numbers::log2e);
}

ATTNSIM_VECTORISED
float max_of_row(std::span<const float> values, float at_least) {
  return fold_row(values, at_least, [](float most, float value) { return value > most ? value : most; });
}

ATTNSIM_VECTORISED
float sum_of_row(std::span<const float> values) {
  return fold_row(values, 0, [](float sum, float value) { return sum + value; });
}

ATTNSIM_VECTORISED
bool holds_nan(std::span<const float> values) {
  std::uint32_t any = 0;
  for (const float value : values) any |= static_cast<std::uint32_t>(is_nan_bits(std::bit_cast<std::uint32_t>(value)));
  return any != 0;
}

ATTNSIM_VECTORISED
void narrow_to_bf16(std::span<const float> values, std::uint8_t* __restrict bytes) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint16_t code = bf16_nearest_even(values[i]);
    std::memcpy(bytes + 2 * i, &code, sizeof code);
  }
}

ATTNSIM_VECTORISED
void widen_from_bf16(const std::uint8_t* __restrict bytes, std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint16_t code = 0;
    std::memcpy(&code, bytes + 2 * i, sizeof code);
    values[i] = from_bf16(code);
  }
}

}  // namespace attnsim
