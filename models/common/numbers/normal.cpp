#include "models/common/numbers/normal.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <vector>

#include "models/common/arithmetic.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/vectorised.h"
#include "models/common/random.h"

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

[[gnu::noinline]] const std::uint16_t* quantile_table() {
  static const std::vector<std::uint16_t> table = normal_quantiles();
  return table.data();
}

/// A draw is a sign and a quantile.
void draw(std::uint64_t counter, std::size_t counters, std::uint16_t* draws) {
  for (std::size_t i = 0; i < counters; ++i) {
    const std::uint64_t bits = mix(counter + i);
    std::memcpy(draws + kDrawsPerCounter * i, &bits, sizeof bits);
  }
}

/// Gives `put(index, code)` each draw's value in bf16. It takes three passes, since the look-up is quickest one by one
/// and the rest in vectors.
template <typename Put>
void shape(const std::uint16_t* draws, std::size_t count, Put put) {
  const std::uint16_t* quantiles = quantile_table();
  alignas(64) std::array<std::uint16_t, kTileValues> codes;
  for (std::size_t i = 0; i < count; ++i) codes[i] = draws[i] & 0x7FFFU;
  constexpr std::size_t kAtOnce = 4;
#pragma GCC unroll 4
  for (std::size_t first = 0; first + kAtOnce <= count; first += kAtOnce) {
    std::uint64_t four = 0;
    for (std::size_t i = 0; i < kAtOnce; ++i) four |= std::uint64_t{quantiles[codes[first + i]]} << 16 * i;
    // Left alone, GCC assembles vectors value by value, which is slower.
    asm("" : "+r"(four));
    std::memcpy(&codes[first], &four, sizeof four);
  }
  for (std::size_t i = count - count % kAtOnce; i < count; ++i) codes[i] = quantiles[codes[i]];
  for (std::size_t i = 0; i < count; ++i) put(i, static_cast<std::uint16_t>(codes[i] | (draws[i] & 0x8000U)));
}

}  // namespace

ATTNSIM_VECTORISED
void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values) {
  alignas(64) std::array<std::uint16_t, kTileValues + kDrawsPerCounter> draws;
  const std::size_t skipped = first % kDrawsPerCounter;
  for (std::size_t done = 0; done < values.size(); done += kTileValues) {
    const auto part = values.subspan(done, std::min<std::size_t>(kTileValues, values.size() - done));
    draw(mix(stream) + (first + done) / kDrawsPerCounter, ceil_div(skipped + part.size(), kDrawsPerCounter),
         draws.data());
    const auto put = [part](std::size_t i, std::uint16_t code) { part[i] = from_bf16(code); };
    shape(&draws[skipped], part.size(), put);
  }
}

ATTNSIM_VECTORISED
void store_normal_tile(std::uint64_t stream, std::uint64_t first, std::uint64_t row_stride, std::uint8_t* bytes) {
  alignas(64) std::array<std::uint16_t, kTileValues> by_row;
  alignas(64) std::array<std::uint16_t, kTileValues> draws;
  const std::uint64_t origin = mix(stream);
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    draw(origin + (first + row * row_stride) / kDrawsPerCounter, kTileSide / kDrawsPerCounter,
         &by_row[row * kTileSide]);
  }
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    for (const std::uint32_t column : {0U, kFaceSide})
      std::memcpy(&draws[stored_index(row, column)], &by_row[row * kTileSide + column], 2 * kFaceSide);
  }
  shape(draws.data(), kTileValues,
        [bytes](std::size_t i, std::uint16_t code) { std::memcpy(bytes + 2 * i, &code, 2); });
}

}  // namespace attnsim
