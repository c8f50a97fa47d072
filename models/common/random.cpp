#include "models/common/random.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "models/common/numbers/bfloat.h"

namespace attnsim {
namespace {

/// The bf16 value nearest to each of 32,768 evenly spaced quantiles of the positive half.
std::vector<std::uint16_t> normal_quantiles() {
  constexpr std::size_t kHalf = 1U << 15;
  std::vector<std::uint16_t> table(kHalf);
  std::size_t filled = 0;
  for (std::uint16_t code = bf16_nearest_even(1e-5F); filled < kHalf; ++code) {
    const double boundary = (double{from_bf16(code)} + from_bf16(code + 1)) / 2;
    const double quantiles_below = std::erf(boundary / std::numbers::sqrt2) * kHalf;
    for (; filled < kHalf && static_cast<double>(filled) + 0.5 <= quantiles_below; ++filled) table[filled] = code;
  }
  return table;
}

}  // namespace

void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values) {
  static const std::vector<std::uint16_t> table = normal_quantiles();
  const std::uint16_t* quantiles = table.data();
  const std::uint64_t origin = mix(stream);
  const auto pick = [&](std::uint64_t bits, std::uint64_t lane) {
    const std::uint64_t draw = bits >> (16 * lane);
    return from_bf16(quantiles[draw & 0x7FFF] | (draw & 0x8000));
  };
  std::size_t i = 0;
  const auto fill_singly_until = [&](std::size_t end) {
    for (; i < end; ++i) values[i] = pick(mix(origin + (first + i) / 4), (first + i) % 4);
  };
  fill_singly_until(std::min<std::size_t>(values.size(), -first % 4));
  for (std::uint64_t counter = origin + (first + i) / 4; i + 4 <= values.size(); i += 4) {
    const std::uint64_t bits = mix(counter++);
#pragma GCC unroll 4
    for (std::uint64_t lane = 0; lane < 4; ++lane) values[i + lane] = pick(bits, lane);
  }
  fill_singly_until(values.size());
}

}  // namespace attnsim
