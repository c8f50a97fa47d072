// The small floats of the Open Compute Project: e4m3 (fp8), and e2m1 (the elements of mxfp4). Neither has an infinity.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "models/common/numbers/bfloat.h"

namespace attnsim {

/// A sign, then the exponent, then the mantissa.
template <int MantissaBits, int ExponentBits, int Largest>
struct Minifloat {
  static constexpr auto kLargest = static_cast<float>(Largest);
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int kSignBit = MantissaBits + ExponentBits;

  /// To the nearest, ties to even. A larger magnitude than `kLargest` becomes that.
  static constexpr std::uint8_t encode(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::int32_t magnitude = std::min<std::int32_t>(bits & 0x7FFFFFFFU, std::bit_cast<std::int32_t>(kLargest));
    const std::int32_t odd = magnitude >> kDropped & 1;
    const std::int32_t normal = (magnitude - kRebias + (1 << (kDropped - 1)) - 1 + odd) >> kDropped;
    const std::int32_t subnormal =
        std::bit_cast<std::int32_t>(std::bit_cast<float>(magnitude) + std::bit_cast<float>(kRounder)) - kRounder;
    return static_cast<std::uint8_t>((magnitude < kLeastNormal ? subnormal : normal) | bits >> 31 << kSignBit);
  }

  static constexpr float decode(std::uint8_t code) {
    const std::int32_t magnitude = code & ((1 << kSignBit) - 1);
    const auto normal = std::bit_cast<float>((magnitude << kDropped) + kRebias);
    const float subnormal = std::bit_cast<float>(kRounder + magnitude) - std::bit_cast<float>(kRounder);
    const auto bits = std::bit_cast<std::uint32_t>(magnitude < 1 << MantissaBits ? subnormal : normal);
    return std::bit_cast<float>(bits | std::uint32_t{code} >> kSignBit << 31);
  }

 private:
  static constexpr int kDropped = 23 - MantissaBits;
  // These three are the bits of floats.
  static constexpr std::int32_t kRebias = (127 - kBias) << 23;
  static constexpr std::int32_t kLeastNormal = kRebias + (1 << 23);
  /// Its last place is worth one step of the subnormals.
  static constexpr std::int32_t kRounder = kLeastNormal + (kDropped << 23);
};

using E2m1 = Minifloat<1, 2, 6>;
/// Without its NaN, which the functions below add.
using E4m3 = Minifloat<3, 4, 448>;

inline constexpr std::uint8_t kE4m3Nan = 0x7F;

/// As PTX's cvt.rn.satfinite converts.
constexpr std::uint8_t to_e4m3(float value) {
  return is_nan_bits(std::bit_cast<std::uint32_t>(value)) ? kE4m3Nan : E4m3::encode(value);
}

constexpr float from_e4m3(std::uint8_t code) {
  return (code & kE4m3Nan) == kE4m3Nan ? std::bit_cast<float>(0x7FC00000U) : E4m3::decode(code);
}

constexpr float round_to_e4m3(float value) { return from_e4m3(to_e4m3(value)); }

}  // namespace attnsim
