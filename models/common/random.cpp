#include "models/common/random.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "models/common/numbers/bfloat.h"

namespace attnsim {
namespace {

/// The bf16 value nearest to each of 65,536 evenly spaced quantiles.
std::vector<std::uint16_t> normal_quantiles() {
  constexpr std::size_t kHalf = 1U << 15;
  std::vector<std::uint16_t> table(2 * kHalf);
  std::size_t filled = 0;
  for (std::uint16_t code = bf16_nearest_even(1e-5F); filled < kHalf; ++code) {
    const double boundary = (double{from_bf16(code)} + from_bf16(code + 1)) / 2;
    const double quantiles_below = std::erf(boundary / std::numbers::sqrt2) * kHalf;
    for (; filled < kHalf && static_cast<double>(filled) + 0.5 <= quantiles_below; ++filled) {
      table[filled] = code;
      table[kHalf + filled] = code | 0x8000U;
    }
  }
  return table;
}

}  // namespace

void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values) {
  static const std::vector<std::uint16_t> table = normal_quantiles();
  const std::uint16_t* quantiles = table.data();
  const std::uint64_t origin = mix(stream);
  const auto pick = [&](std::uint64_t bits, std::uint64_t lane) {
    return from_bf16(quantiles[(bits >> (16 * lane)) & 0xFFFF]);
  };
  for (std::size_t i = 0; i < values.size();) {
    const std::uint64_t index = first + i;
    const std::uint64_t bits = mix(origin + index / 4);
    if (index % 4 == 0 && i + 4 <= values.size()) {
#pragma GCC unroll 4
      for (std::uint64_t lane = 0; lane < 4; ++lane) values[i + lane] = pick(bits, lane);
      i += 4;
    } else {
      values[i++] = pick(bits, index % 4);
    }
  }
}

}  // namespace attnsim
