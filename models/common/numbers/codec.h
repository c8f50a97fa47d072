// Between floats and the bytes of each DataFormat.
#pragma once

#include <span>

#include "models/common/numbers/tile.h"

namespace attnsim {

/// A host rounds to nearest even. The packer rounds ties away from zero, and truncates bfp8_b to make bfp4_b.
enum class Rounding : std::uint8_t { kHost, kPacker };

/// Values in storage order. For a block format they are one tile: exponents first, then the magnitudes.
void encode_values(DataFormat format, Rounding rounding, std::span<const float> values, std::uint8_t* bytes);
void decode_values(DataFormat format, const std::uint8_t* bytes, std::span<float> values);

/// Values only; `undefined` is left alone. Rows that a 16-row format lacks decode as zero.
void encode_tile(TileFormat format, Rounding rounding, const Tile& tile, std::uint8_t* bytes);
void decode_tile(TileFormat format, const std::uint8_t* bytes, Tile& tile);

/// Between a tile's `undefined` bits and the mask that Memory keeps beside its bytes.
void encode_undefined(TileFormat format, const Tile& tile, std::uint8_t* mask);
void decode_undefined(TileFormat format, const std::uint8_t* mask, Tile& tile);

}  // namespace attnsim
