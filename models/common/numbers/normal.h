// Endless streams of standard normal values, each exact in bf16 and the same on every host.
#pragma once

#include "models/common/numbers/tile.h"

namespace attnsim {

/// The values that come from one number of the generator.
inline constexpr std::size_t kDrawsPerCounter = 4;

/// The stream's values from `first` onwards.
void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values, float scale = 1);
/// The same for each row of a tile, `row_stride` values apart, stored as bf16. Both numbers must be multiples of
/// kDrawsPerCounter.
void store_normal_tile(std::uint64_t stream, std::uint64_t first, std::uint64_t row_stride, std::uint8_t* bytes);

}  // namespace attnsim
