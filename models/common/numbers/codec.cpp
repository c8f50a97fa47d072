#include "models/common/numbers/codec.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/minifloat.h"
#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

template <typename Stored, typename Convert>
void encode_each(std::span<const float> values, std::uint8_t* __restrict bytes, Convert convert) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Stored code = convert(values[i]);
    std::memcpy(bytes + i * sizeof code, &code, sizeof code);
  }
}

template <typename Stored, typename Convert>
void decode_each(const std::uint8_t* __restrict bytes, std::span<float> values, Convert convert) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored code;
    std::memcpy(&code, bytes + i * sizeof code, sizeof code);
    values[i] = convert(code);
  }
}

template <typename Integer>
Integer saturated(float value) {
  using Limits = std::numeric_limits<Integer>;
  return value == value ? static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max())) : 0;
}

template <typename Integer>
float as_float(Integer value) {
  return static_cast<float>(value);
}

/// Codes are worked on as words, and narrowed or widened apart from that, so that every loop fills its vectors.
using WideCodes = std::array<std::int32_t, kTileValues>;

std::uint8_t shared_exponent(const float* values) {
  std::int32_t largest = 0;
#pragma GCC unroll 1
  for (std::size_t i = 0; i < kFaceSide; ++i)
    largest = std::max(largest, std::bit_cast<std::int32_t>(values[i]) & INT32_MAX);
  return largest >> 23;
}

/// Sixteen values that share an exponent, as codes of a sign and `kBits` of magnitude.
template <int kBits, Rounding kRounding>
void encode_block(const float* values, std::int32_t shared, std::int32_t* __restrict codes) {
  constexpr int kRoundedBits = std::max(kBits, kRounding == Rounding::kPacker ? 7 : 0);
#pragma GCC unroll 1
  for (std::size_t i = 0; i < kFaceSide; ++i) {
    const auto raw = std::bit_cast<std::int32_t>(values[i]);
    const std::int32_t exponent = (raw >> 23) & 0xFF;
    const std::int32_t mantissa = exponent == 0 ? 0 : (raw & 0x7FFFFF) | 0x800000;
    const std::int32_t shift = std::min(24 - kRoundedBits + shared - exponent, 30);
    const std::int32_t tie_break = kRounding == Rounding::kPacker ? 1 : (mantissa >> shift) & 1;
    const std::int32_t rounded = (mantissa + (1 << (shift - 1)) - 1 + tie_break) >> shift;
    const std::int32_t magnitude = std::min(rounded, (1 << kRoundedBits) - 1) >> (kRoundedBits - kBits);
    // A sign with no magnitude would mean minus infinity.
    codes[i] = magnitude | (magnitude != 0 ? (raw >> 31) & (1 << kBits) : 0);
  }
}

template <int kBits>
void decode_block(const std::int32_t* codes, std::uint32_t exponent, float* __restrict values) {
  const auto scale = std::bit_cast<float>(exponent << 23);
  constexpr float kUnit = 1.0F / (1U << (kBits - 1));
#pragma GCC unroll 1
  for (std::size_t i = 0; i < kFaceSide; ++i) {
    const std::int32_t magnitude = codes[i] & ((1 << kBits) - 1);
    const std::uint32_t sign = static_cast<std::uint32_t>(codes[i]) >> kBits << 31;
    const auto scaled = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * kUnit * scale);
    const std::uint32_t without_magnitude = sign != 0 ? 0x7F800000U : 0;
    values[i] = std::bit_cast<float>(sign | (magnitude != 0 ? scaled : without_magnitude));
  }
}

template <int kBits>
void encode_blocks(Rounding rounding, std::span<const float> values, std::uint8_t* __restrict bytes) {
  const std::size_t total = values.size() / kFaceSide * kFaceSide;
  alignas(64) WideCodes codes;
  for (std::size_t done = 0; done < total; done += codes.size()) {
    const std::size_t count = std::min(codes.size(), total - done);
    std::uint8_t* exponents = bytes + done / kFaceSide;
    for (std::size_t i = 0; i < count; i += kFaceSide) exponents[i / kFaceSide] = shared_exponent(&values[done + i]);
    for (std::size_t i = 0; i < count; i += kFaceSide) {
      rounding == Rounding::kPacker
          ? encode_block<kBits, Rounding::kPacker>(&values[done + i], exponents[i / kFaceSide], &codes[i])
          : encode_block<kBits, Rounding::kHost>(&values[done + i], exponents[i / kFaceSide], &codes[i]);
    }
    std::uint8_t* packed = bytes + total / kFaceSide + done * (kBits + 1) / 8;
    for (std::size_t i = 0; i < count * (kBits + 1) / 8; ++i)
      packed[i] = kBits == 7 ? codes[i] : codes[2 * i] | codes[2 * i + 1] << 4;
  }
}

template <int kBits>
void decode_blocks(const std::uint8_t* __restrict bytes, std::span<float> values) {
  const std::size_t total = values.size() / kFaceSide * kFaceSide;
  alignas(64) WideCodes codes;
  for (std::size_t done = 0; done < total; done += codes.size()) {
    const std::size_t count = std::min(codes.size(), total - done);
    const std::uint8_t* packed = bytes + total / kFaceSide + done * (kBits + 1) / 8;
    for (std::size_t i = 0; i < count * (kBits + 1) / 8; ++i) {
      if constexpr (kBits == 7) {
        codes[i] = packed[i];
      } else {
        codes[2 * i] = packed[i] & 0xF;
        codes[2 * i + 1] = packed[i] >> 4;
      }
    }
    for (std::size_t i = 0; i < count; i += kFaceSide)
      decode_block<kBits>(&codes[i], bytes[(done + i) / kFaceSide], &values[done + i]);
  }
}

/// Calls `action(row, column)` for the first value of each face row, in storage order.
template <typename Action>
void for_each_face_row(std::uint32_t rows, Action action) {
  for (std::uint32_t row = 0; row < rows; ++row) {
    action(row, 0);
    action(row, kFaceSide);
  }
}

/// The usual format moves half the bytes if it is reordered while narrow.
template <typename Convert>
void encode_bf16_faces(std::uint32_t rows, const Tile& tile, std::uint8_t* bytes, Convert convert) {
  alignas(64) std::array<std::uint16_t, kTileValues> codes;
  for (std::size_t i = 0; i < std::size_t{rows} * kTileSide; ++i) codes[i] = convert(tile.values[i]);
  for (std::size_t face = 0; face < rows / kFaceSide * 2; ++face) {
    const std::uint16_t* first = &codes[face / 2 * kFaceSide * kTileSide + face % 2 * kFaceSide];
    for (std::size_t row = 0; row < kFaceSide; ++row, bytes += 2 * kFaceSide)
      std::memcpy(bytes, first + row * kTileSide, 2 * kFaceSide);
  }
}

void decode_bf16_faces(std::uint32_t rows, const std::uint8_t* __restrict bytes, Tile& tile) {
  for (std::uint32_t face = 0; face < rows / kFaceSide * 2; ++face) {
    float* __restrict values = &tile.at(face / 2 * kFaceSide, face % 2 * kFaceSide);
    if (!has_wide_vectors()) {
#pragma GCC unroll 1
      for (std::size_t row = 0; row < kFaceSide; ++row, bytes += 2 * kFaceSide)
        decode_each<std::uint16_t>(bytes, {&values[row * kTileSide], kFaceSide}, from_bf16);
      continue;
    }
    // Two rows' codes fill the widest vector.
    for (std::size_t row = 0; row < kFaceSide; row += 2, bytes += 4 * kFaceSide) {
      alignas(64) std::array<float, 2 * kFaceSide> two_rows;
      decode_each<std::uint16_t>(bytes, two_rows, [](std::uint16_t code) { return from_bf16(code); });
      std::memcpy(&values[row * kTileSide], two_rows.data(), kFaceSide * sizeof(float));
      std::memcpy(&values[(row + 1) * kTileSide], &two_rows[kFaceSide], kFaceSide * sizeof(float));
    }
  }
}

}  // namespace

ATTNSIM_VECTORISED
void encode_values(DataFormat format, Rounding rounding, std::span<const float> values, std::uint8_t* bytes) {
  switch (format) {
    case DataFormat::kBf16:
      if (rounding == Rounding::kPacker) {
        return encode_each<std::uint16_t>(values, bytes, [](float value) { return bf16_as_packed(value); });
      }
      return encode_each<std::uint16_t>(values, bytes, [](float value) { return bf16_nearest_even(value); });
    case DataFormat::kFp32: return encode_each<float>(values, bytes, [](float value) { return value; });
    case DataFormat::kFp8: return encode_each<std::uint8_t>(values, bytes, [](float value) { return to_e4m3(value); });
    case DataFormat::kBfp8: return encode_blocks<7>(rounding, values, bytes);
    case DataFormat::kBfp4: return encode_blocks<3>(rounding, values, bytes);
    case DataFormat::kInt32: return encode_each<std::int32_t>(values, bytes, saturated<std::int32_t>);
    case DataFormat::kUint32: return encode_each<std::uint32_t>(values, bytes, saturated<std::uint32_t>);
    case DataFormat::kUint16: return encode_each<std::uint16_t>(values, bytes, saturated<std::uint16_t>);
    case DataFormat::kUint8: return encode_each<std::uint8_t>(values, bytes, saturated<std::uint8_t>);
  }
}

ATTNSIM_VECTORISED
void decode_values(DataFormat format, const std::uint8_t* bytes, std::span<float> values) {
  switch (format) {
    case DataFormat::kBf16:
      return decode_each<std::uint16_t>(bytes, values, [](std::uint16_t code) { return from_bf16(code); });
    case DataFormat::kFp32: return decode_each<float>(bytes, values, [](float value) { return value; });
    case DataFormat::kFp8:
      return decode_each<std::uint8_t>(bytes, values, [](std::uint8_t code) { return from_e4m3(code); });
    case DataFormat::kBfp8: return decode_blocks<7>(bytes, values);
    case DataFormat::kBfp4: return decode_blocks<3>(bytes, values);
    case DataFormat::kInt32: return decode_each<std::int32_t>(bytes, values, as_float<std::int32_t>);
    case DataFormat::kUint32: return decode_each<std::uint32_t>(bytes, values, as_float<std::uint32_t>);
    case DataFormat::kUint16: return decode_each<std::uint16_t>(bytes, values, as_float<std::uint16_t>);
    case DataFormat::kUint8: return decode_each<std::uint8_t>(bytes, values, as_float<std::uint8_t>);
  }
}

ATTNSIM_VECTORISED
void encode_tile(TileFormat format, Rounding rounding, const Tile& tile, std::uint8_t* bytes) {
  if (format.data == DataFormat::kBf16) {
    return rounding == Rounding::kPacker
               ? encode_bf16_faces(format.rows, tile, bytes, [](float value) { return bf16_as_packed(value); })
               : encode_bf16_faces(format.rows, tile, bytes, [](float value) { return bf16_nearest_even(value); });
  }
  alignas(64) std::array<float, kTileValues> stored;
  for_each_face_row(format.rows, [&](std::uint32_t row, std::uint32_t column) {
    std::memcpy(&stored[stored_index(row, column)], &tile.values[row * kTileSide + column], kFaceSide * sizeof(float));
  });
  encode_values(format.data, rounding, {stored.data(), format.values()}, bytes);
}

ATTNSIM_VECTORISED
void decode_tile(TileFormat format, const std::uint8_t* bytes, Tile& tile) {
  std::fill(tile.values.begin() + format.values(), tile.values.end(), 0.0F);
  if (format.data == DataFormat::kBf16) return decode_bf16_faces(format.rows, bytes, tile);
  alignas(64) std::array<float, kTileValues> stored;
  decode_values(format.data, bytes, {stored.data(), format.values()});
  for_each_face_row(format.rows, [&](std::uint32_t row, std::uint32_t column) {
    std::memcpy(&tile.at(row, column), &stored[stored_index(row, column)], kFaceSide * sizeof(float));
  });
}

ATTNSIM_VECTORISED
void encode_undefined(TileFormat format, const Tile& tile, std::uint8_t* mask) {
  std::memset(mask, 0, format.bytes());
  const std::uint32_t exponents = is_block_format(format.data) ? format.values() / kFaceSide : 0;
  const std::uint32_t row_bytes = (format.bytes() - exponents) / (format.values() / kFaceSide);
  for_each_face_row(format.rows, [&](std::uint32_t row, std::uint32_t column) {
    const std::uint32_t bits = (tile.undefined[row] >> column) & 0xFFFFU;
    if (bits == 0) return;
    const std::uint32_t face_row = stored_index(row, column) / kFaceSide;
    std::uint8_t* first = mask + exponents + face_row * row_bytes;
    // One undefined value may set a block's shared exponent, and so spoils the whole block.
    if (bits == 0xFFFFU || exponents != 0) {
      std::memset(first, 0xFF, row_bytes);
      return;
    }
    for (std::uint32_t i = 0; i < row_bytes; ++i) first[i] = ((bits >> (i * kFaceSide / row_bytes)) & 1U) * 0xFFU;
  });
}

ATTNSIM_VECTORISED
void decode_undefined(TileFormat format, const std::uint8_t* mask, Tile& tile) {
  tile.undefined.fill(0);
  const std::uint32_t size = format.bytes();
  std::uint8_t any = 0;
  for (std::uint32_t i = 0; i < size; ++i) any |= mask[i];
  if (any == 0) return;
  const std::uint32_t exponents = is_block_format(format.data) ? format.values() / kFaceSide : 0;
  const std::uint32_t row_bytes = (size - exponents) / std::max(format.values() / kFaceSide, 1U);
  for_each_face_row(format.rows, [&](std::uint32_t row, std::uint32_t column) {
    const std::uint32_t face_row = stored_index(row, column) / kFaceSide;
    const std::uint8_t* first = mask + exponents + face_row * row_bytes;
    std::uint32_t bits = exponents != 0 && mask[face_row] != 0 ? 0xFFFFU : 0;
    for (std::uint32_t i = 0; i < kFaceSide; ++i) {
      const bool spoilt = (first[i * row_bytes / kFaceSide] | first[((i + 1) * row_bytes - 1) / kFaceSide]) != 0;
      bits |= static_cast<std::uint32_t>(spoilt) << i;
    }
    tile.undefined[row] |= bits << column;
  });
}

}  // namespace attnsim
