// bf16 conversions, written without branches so that loops over them vectorise.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace attnsim {

constexpr float from_bf16(std::uint16_t code) { return std::bit_cast<float>(std::uint32_t{code} << 16); }

constexpr bool is_nan_bits(std::uint32_t bits) { return static_cast<std::int32_t>(bits & 0x7FFFFFFFU) > 0x7F800000; }

/// As a host converts a value that is not NaN, but still as the bits of a float.
constexpr std::uint32_t nearest_bf16_bits_of_number(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits + 0x7FFFU + ((bits >> 16) & 1U)) & 0xFFFF0000U;
}

constexpr std::uint32_t nearest_bf16_bits(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t rounded = nearest_bf16_bits_of_number(value);
  return is_nan_bits(bits) ? (bits | 0x00400000U) & 0xFFFF0000U : rounded;
}

constexpr std::uint16_t bf16_nearest_even(float value) { return nearest_bf16_bits(value) >> 16; }

/// As the Tensix packer converts: ties away from zero, denormals to zero, NaN to infinity.
constexpr std::uint16_t bf16_as_packed(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  // Signed, since AVX2 compares no unsigned numbers.
  const auto magnitude = static_cast<std::int32_t>(bits & 0x7FFFFFFFU);
  const std::uint32_t rounded = std::min(magnitude, 0x7F800000) + 0x8000U;
  const std::uint32_t kept = magnitude < 0x00800000 ? 0 : ~0U;
  return static_cast<std::uint16_t>(((rounded | (bits & 0x80000000U)) & kept) >> 16);
}

}  // namespace attnsim
