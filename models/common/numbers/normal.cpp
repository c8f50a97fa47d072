#include "models/common/numbers/normal.h"

#include <algorithm>
#include <cstring>

#include "models/common/arithmetic.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/quantiles.h"
#include "models/common/numbers/vectorised.h"
#include "models/common/random.h"

namespace attnsim {
namespace {

constexpr std::size_t kCountersAtOnce = kDrawsAtOnce / kDrawsPerCounter;
constexpr std::size_t kCountersPerFaceRow = kFaceSide / kDrawsPerCounter;

/// Makes `count` draws, from counters that come in runs of a face's row, `run_stride` apart.
void draw(std::uint64_t counter, std::uint64_t run_stride, std::size_t count, std::uint16_t* draws) {
  std::array<std::uint64_t, kCountersAtOnce> first;
  for (std::size_t i = 0; i < kCountersAtOnce; ++i)
    first[i] = (counter + 1 + i / kCountersPerFaceRow * run_stride + i % kCountersPerFaceRow) * kCounterStep;
  std::uint64_t onward = 0;
  for (std::size_t done = 0; done < count; done += kDrawsAtOnce) {
#pragma GCC unroll 1
    for (std::size_t i = 0; i < kCountersAtOnce; ++i) {
      const std::uint64_t bits = scramble(first[i] + onward);
      std::memcpy(draws + done + kDrawsPerCounter * i, &bits, sizeof bits);
    }
    onward += kCountersAtOnce / kCountersPerFaceRow * run_stride * kCounterStep;
  }
}

}  // namespace

ATTNSIM_VECTORISED
void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values, float scale) {
  alignas(64) std::array<std::uint16_t, kTileValues + kDrawsAtOnce> codes;
  const std::size_t skipped = first % kDrawsPerCounter;
  for (std::size_t done = 0; done < values.size(); done += kTileValues) {
    const auto part = values.subspan(done, std::min<std::size_t>(kTileValues, values.size() - done));
    const std::size_t draws = round_up(skipped + part.size(), kDrawsAtOnce);
    draw(mix(stream) + (first + done) / kDrawsPerCounter, kCountersPerFaceRow, draws, codes.data());
    shape_draws({codes.data(), draws}, reinterpret_cast<std::uint8_t*>(codes.data()));
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = scale * from_bf16(codes[skipped + i]);
  }
}

ATTNSIM_VECTORISED
void store_normal_tile(std::uint64_t stream, std::uint64_t first, std::uint64_t row_stride, std::uint8_t* bytes) {
  alignas(64) std::array<std::uint16_t, kTileValues> draws;
  for (const std::uint32_t row : {0U, kFaceSide}) {
    for (const std::uint32_t column : {0U, kFaceSide}) {
      draw(mix(stream) + (first + row * row_stride + column) / kDrawsPerCounter, row_stride / kDrawsPerCounter,
           kFaceSide * kFaceSide, &draws[stored_index(row, column)]);
    }
  }
  shape_draws(draws, bytes);
}

}  // namespace attnsim
