#include "models/common/numbers/tile_math.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "models/common/error.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/tile_product.h"
#include "models/common/numbers/vectorised.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

constexpr std::array<std::string_view, 4> kFidelityNames = {"LoFi", "HiFi2", "HiFi3", "HiFi4"};
constexpr std::uint32_t kAllColumns = ~0U;

using Values = std::array<float, kTileValues>;

float top_bits(float value, std::uint32_t mantissa_bits) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & ~(0x7FFFFFU >> mantissa_bits));
}

/// The mantissa bits of each operand that a fidelity multiplies in full. HiFi3 adds one partial product to HiFi2.
struct Precision {
  std::uint32_t src_a;
  std::uint32_t src_b;
};
constexpr Precision kHighParts = {4, 6};
constexpr Precision precision_of(Fidelity fidelity) {
  return {fidelity == Fidelity::kLoFi ? kHighParts.src_a : 9, fidelity == Fidelity::kHiFi4 ? 10 : kHighParts.src_b};
}

float low_part_of_src_b(float value) {
  const bool finite = (std::bit_cast<std::uint32_t>(value) & 0x7F800000U) != 0x7F800000U;
  return finite ? top_bits(value, 10) - top_bits(value, kHighParts.src_b) : 0;
}

void keep_top_bits(const Values& values, std::uint32_t bits, Values& __restrict kept) {
  for (std::uint32_t i = 0; i < kTileValues; ++i) kept[i] = top_bits(values[i], bits);
}

template <BinaryOp op>
void combine(const Values& a, const Values& b, Fidelity fidelity, bool accumulate, Values& __restrict result) {
  const Precision precision = precision_of(fidelity);
  const bool third_phase = fidelity == Fidelity::kHiFi3;
  for (std::uint32_t i = 0; i < kTileValues; ++i) {
    float value = op == BinaryOp::kAdd ? a[i] + b[i] : a[i] - b[i];
    if constexpr (op == BinaryOp::kMultiply) {
      value = top_bits(a[i], precision.src_a) * top_bits(b[i], precision.src_b);
      if (third_phase) value += top_bits(a[i], kHighParts.src_a) * low_part_of_src_b(b[i]);
    }
    result[i] = accumulate ? result[i] + value : value;
  }
}

float pooled(Pool pool, float a, float b) { return pool == Pool::kSum ? a + b : std::max(a, b); }

/// Folds a row pairwise, which is a fixed order that also vectorises.
float pool_row(Pool pool, std::array<float, kTileSide>& row) {
#pragma GCC unroll 5
  for (std::uint32_t width = kTileSide / 2; width > 0; width /= 2) {
    for (std::uint32_t i = 0; i < width; ++i) row[i] = pooled(pool, row[i], row[i + width]);
  }
  return row[0];
}

}  // namespace

std::string_view name_of(Fidelity fidelity) { return kFidelityNames.at(static_cast<std::size_t>(fidelity) - 1); }

Fidelity fidelity_named(std::string_view name, std::string_view what) {
  for (std::size_t i = 0; i < kFidelityNames.size(); ++i) {
    if (lowercase(trimmed(name)) == lowercase(kFidelityNames[i])) return static_cast<Fidelity>(i + 1);
  }
  throw InputError(fmt::format("{} must be LoFi, HiFi2, HiFi3 or HiFi4, not '{}'", what, name));
}

ATTNSIM_VECTORISED
void matmul_accumulate(const Tile& left, const Tile& right, Fidelity fidelity, Tile& sum) {
  std::uint32_t undefined_columns = 0;
  for (const std::uint32_t row : right.undefined) undefined_columns |= row;
  std::uint32_t useful_rows = 0;
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    sum.undefined[row] |= left.undefined[row] != 0 ? kAllColumns : undefined_columns;
    if (left.undefined[row] == 0) useful_rows = row + 1;
  }

  const Precision precision = precision_of(fidelity);
  alignas(64) Values src_a;
  alignas(64) Values src_b;
  keep_top_bits(right.values, precision.src_a, src_a);
  keep_top_bits(left.values, precision.src_b, src_b);
  add_exact_product(src_b, src_a, useful_rows, sum.values);
  if (fidelity != Fidelity::kHiFi3) return;
  keep_top_bits(right.values, kHighParts.src_a, src_a);
  for (std::uint32_t i = 0; i < kTileValues; ++i) src_b[i] = low_part_of_src_b(left.values[i]);
  add_exact_product(src_b, src_a, useful_rows, sum.values);
}

ATTNSIM_VECTORISED
void elementwise(BinaryOp op, const Tile& a, const Tile& b, Fidelity fidelity, bool accumulate, Tile& result) {
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    result.undefined[row] = a.undefined[row] | b.undefined[row] | (accumulate ? result.undefined[row] : 0);
  }
  switch (op) {
    case BinaryOp::kAdd: return combine<BinaryOp::kAdd>(a.values, b.values, fidelity, accumulate, result.values);
    case BinaryOp::kSubtract:
      return combine<BinaryOp::kSubtract>(a.values, b.values, fidelity, accumulate, result.values);
    case BinaryOp::kMultiply:
      return combine<BinaryOp::kMultiply>(a.values, b.values, fidelity, accumulate, result.values);
  }
}

ATTNSIM_VECTORISED
void broadcast(Broadcast kind, Tile& tile) {
  if (kind == Broadcast::kColumn || kind == Broadcast::kScalar) {
    for (std::uint32_t row = 0; row < kTileSide; ++row) {
      const float first = tile.at(row, 0);
      std::fill_n(&tile.at(row, 0), kTileSide, first);
      tile.undefined[row] = (tile.undefined[row] & 1U) != 0 ? kAllColumns : 0;
    }
  }
  if (kind == Broadcast::kRow || kind == Broadcast::kScalar) {
    for (std::uint32_t row = 1; row < kTileSide; ++row) {
      std::copy_n(tile.values.begin(), kTileSide, &tile.at(row, 0));
      tile.undefined[row] = tile.undefined[0];
    }
  }
}

ATTNSIM_VECTORISED
void transpose(Tile& tile) {
  const Tile original = tile;
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    for (std::uint32_t column = 0; column < kTileSide; ++column) tile.at(row, column) = original.at(column, row);
  }
  tile.undefined.fill(0);
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    if (original.undefined[row] == 0) continue;
    for (std::uint32_t column = 0; column < kTileSide; ++column) {
      tile.undefined[column] |= ((original.undefined[row] >> column) & 1U) << row;
    }
  }
}

ATTNSIM_VECTORISED
void reduce(Pool pool, ReduceAxis axis, const Tile& input, const Tile& scaler, std::uint32_t rows, bool fresh,
            Tile& result) {
  const float identity = pool == Pool::kSum ? 0.0F : -std::numeric_limits<float>::infinity();
  const auto fold_into = [&](std::uint32_t row, std::uint32_t column, float value, bool undefined) {
    result.at(row, column) = pooled(pool, fresh ? identity : result.at(row, column), value);
    result.undefined[row] |= static_cast<std::uint32_t>(undefined) << column;
  };
  std::array<float, kTileSide> columns{};
  columns.fill(identity);
  std::uint32_t undefined_columns = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint32_t scaler_row = row / kFaceSide * kFaceSide;
    const std::uint32_t undefined = input.undefined[row] | scaler.undefined[scaler_row];
    std::array<float, kTileSide> scaled{};
    for (std::uint32_t i = 0; i < kTileSide; ++i) scaled[i] = input.at(row, i) * scaler.at(scaler_row, i);
    if (axis == ReduceAxis::kRow) {
      fold_into(row, 0, pool_row(pool, scaled), undefined != 0);
      continue;
    }
    for (std::uint32_t i = 0; i < kTileSide; ++i) columns[i] = pooled(pool, columns[i], scaled[i]);
    undefined_columns |= undefined;
  }
  if (axis == ReduceAxis::kColumn) {
    for (std::uint32_t i = 0; i < kTileSide; ++i) fold_into(0, i, columns[i], ((undefined_columns >> i) & 1U) != 0);
  } else if (axis == ReduceAxis::kScalar) {
    // Two passes through the multiplier, so the scaler applies twice.
    fold_into(0, 0, pool_row(pool, columns) * scaler.at(0, 0), undefined_columns != 0);
  }
}

ATTNSIM_VECTORISED
void truncate_to_tf32(Tile& tile) {
  for (float& value : tile.values) value = top_bits(value, 10);
}

ATTNSIM_VECTORISED
void round_to_bf16(Tile& tile) {
  for (float& value : tile.values) value = from_bf16(bf16_nearest_even(value));
}

ATTNSIM_VECTORISED
bool has_defined_nan(const Tile& tile) {
  std::uint32_t largest = 0;
  for (const float value : tile.values) largest = std::max(largest, std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU);
  if (!is_nan_bits(largest)) return false;
  for (std::uint32_t i = 0; i < kTileValues; ++i) {
    const bool defined = ((tile.undefined[i / kTileSide] >> (i % kTileSide)) & 1U) == 0;
    if (defined && is_nan_bits(std::bit_cast<std::uint32_t>(tile.values[i]))) return true;
  }
  return false;
}

}  // namespace attnsim
