// Tiles as values, and the formats in which memory holds them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace attnsim {

inline constexpr std::uint32_t kTileSide = 32;
inline constexpr std::uint32_t kTileValues = kTileSide * kTileSide;
inline constexpr std::uint32_t kFaceSide = 16;
inline constexpr std::uint32_t kMaxTileBytes = kTileValues * 4;

struct Tile {
  alignas(64) std::array<float, kTileValues> values{};  ///< Row by row.
  std::array<std::uint32_t, kTileSide> undefined{};     ///< Bit c of entry r: that value derives from unwritten memory.

  float& at(std::uint32_t row, std::uint32_t column) { return values[row * kTileSide + column]; }
  float at(std::uint32_t row, std::uint32_t column) const { return values[row * kTileSide + column]; }
  bool has_undefined() const {
    std::uint32_t any = 0;
    for (const std::uint32_t row : undefined) any |= row;
    return any != 0;
  }
};

/// Where (row, column) lies in a stored tile, which is four 16x16 faces.
constexpr std::uint32_t stored_index(std::uint32_t row, std::uint32_t column) {
  return 512 * (row / kFaceSide) + 256 * (column / kFaceSide) + kFaceSide * (row % kFaceSide) + column % kFaceSide;
}

/// Numbered as tt-metal's DataFormat, but for kFp8.
enum class DataFormat : std::uint8_t {
  kFp32 = 0,
  kFp8 = 4,  ///< e4m3, which only GPUs take. `format_named` does not offer it.
  kBf16 = 5,
  kBfp8 = 6,
  kBfp4 = 7,
  kInt32 = 8,
  kUint16 = 9,
  kUint32 = 24,
  kUint8 = 30,
};

std::string_view name_of(DataFormat format);
/// Throws an InputError that names `what` and lists the formats.
DataFormat format_named(std::string_view name, std::string_view what);
constexpr bool is_block_format(DataFormat format) { return format == DataFormat::kBfp8 || format == DataFormat::kBfp4; }
constexpr bool is_integer_format(DataFormat format) { return format >= DataFormat::kInt32; }

/// Bytes that `values` values take. For a block format that is a multiple of 16.
constexpr std::uint32_t stored_bytes(DataFormat format, std::uint32_t values) {
  if (format == DataFormat::kBf16 || format == DataFormat::kUint16) return 2 * values;
  if (is_block_format(format)) return values / kFaceSide + (format == DataFormat::kBfp8 ? values : values / 2);
  return format == DataFormat::kUint8 || format == DataFormat::kFp8 ? values : 4 * values;
}

struct TileFormat {
  DataFormat data = DataFormat::kBf16;
  std::uint32_t rows = kTileSide;  ///< 32, or 16 for a tile of two faces.

  constexpr std::uint32_t values() const { return rows * kTileSide; }
  constexpr std::uint32_t bytes() const { return stored_bytes(data, values()); }
  bool operator==(const TileFormat&) const = default;
};

}  // namespace attnsim
