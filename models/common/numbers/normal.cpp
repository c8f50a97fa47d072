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

void draw(std::uint64_t counter, std::size_t counters, std::uint16_t* draws) {
  for (std::size_t i = 0; i < counters; ++i) {
    const std::uint64_t bits = mix(counter + i);
    std::memcpy(draws + kDrawsPerCounter * i, &bits, sizeof bits);
  }
}

}  // namespace

ATTNSIM_VECTORISED
void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values) {
  alignas(64) std::array<std::uint16_t, kTileValues + kDrawsAtOnce> codes;
  const std::size_t skipped = first % kDrawsPerCounter;
  for (std::size_t done = 0; done < values.size(); done += kTileValues) {
    const auto part = values.subspan(done, std::min<std::size_t>(kTileValues, values.size() - done));
    const std::size_t draws = round_up(skipped + part.size(), kDrawsAtOnce);
    draw(mix(stream) + (first + done) / kDrawsPerCounter, draws / kDrawsPerCounter, codes.data());
    shape_draws({codes.data(), draws}, reinterpret_cast<std::uint8_t*>(codes.data()));
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = from_bf16(codes[skipped + i]);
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
  shape_draws(draws, bytes);
}

}  // namespace attnsim
