#include "models/common/numbers/normal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <vector>

#include "base/arithmetic.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/random.h"
#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

/// A draw is 16 random bits: a sign, and one of this many evenly spaced quantiles of the magnitude.
constexpr std::size_t kQuantiles = 1U << 15;
constexpr std::size_t kDrawsPerCounter = 4;
constexpr std::size_t kDrawsAtOnce = 256;

/// The bf16 code nearest to each quantile of a standard normal value's magnitude.
std::vector<std::uint16_t> tabulate_quantiles() {
  std::vector<std::uint16_t> table;
  for (std::uint16_t code = bf16_nearest_even(1e-5F); table.size() < kQuantiles; ++code) {
    const double upper_edge = (double{from_bf16(code)} + from_bf16(code + 1)) / 2;
    const double rank = std::erf(upper_edge / std::numbers::sqrt2) * kQuantiles;
    while (static_cast<double>(table.size()) + 0.5 <= rank) table.push_back(code);
  }
  return table;
}

}  // namespace

ATTNSIM_VECTORISED
void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values, float scale) {
  static const std::vector<std::uint16_t> quantiles = tabulate_quantiles();
  const std::size_t skipped = first % kDrawsPerCounter;
  // Drawing, looking up and widening each have a loop of their own, so that the first and the last vectorise.
  std::array<std::uint16_t, kDrawsAtOnce + kDrawsPerCounter> draws;
  for (std::size_t done = 0; done < values.size(); done += kDrawsAtOnce) {
    const auto part = values.subspan(done, std::min(kDrawsAtOnce, values.size() - done));
    const std::uint64_t counter = mix(stream) + (first + done) / kDrawsPerCounter;
    for (std::size_t i = 0; i < ceil_div(skipped + part.size(), kDrawsPerCounter); ++i) {
      const std::uint64_t bits = mix(counter + i);
      std::memcpy(&draws[kDrawsPerCounter * i], &bits, sizeof bits);
    }
    const auto codes = std::span(draws).subspan(skipped, part.size());
    for (std::uint16_t& code : codes) code = (code & kQuantiles) | quantiles[code % kQuantiles];
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = scale * from_bf16(codes[i]);
  }
}

}  // namespace attnsim
