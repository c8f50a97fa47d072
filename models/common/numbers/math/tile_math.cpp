#include "models/common/numbers/math/tile_math.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/math/tile_product.h"
#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

constexpr std::array<std::string_view, 4> kFidelityNames = {"LoFi", "HiFi2", "HiFi3", "HiFi4"};
constexpr std::uint32_t kAllColumns = ~0U;
constexpr std::uint32_t kInfinityBits = 0x7F800000U;

using Values = std::array<float, kTileValues>;

/// Of the first `rows`, so many are followed only by copies of their last one, in both tiles.
std::uint32_t rows_before_repeats(const Tile& a, const Tile& b, std::uint32_t rows) {
  const auto repeats_from = [rows](const Tile& tile, std::uint32_t row) {
    const float* first = &tile.values[row * kTileSide];
    return std::memcmp(first - kTileSide, first, (rows - row) * kTileSide * sizeof(float)) == 0;
  };
  for (std::uint32_t row = 2 * kProductRows; row < rows; row += kProductRows) {
    if (repeats_from(a, row) && repeats_from(b, row)) return row;
  }
  return rows;
}

/// As bits, among which NaN is the largest.
std::uint32_t largest_magnitude(std::span<const float> values) {
  std::uint32_t largest = 0;
  for (const float value : values) largest = std::max(largest, std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU);
  return largest;
}

constexpr std::uint32_t top_mask(std::uint32_t mantissa_bits) { return ~(0x7FFFFFU >> mantissa_bits); }

float top_bits(float value, std::uint32_t mantissa_bits) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & top_mask(mantissa_bits));
}

float low_part_of_src_b(float value) {
  const bool finite = (std::bit_cast<std::uint32_t>(value) & kInfinityBits) != kInfinityBits;
  return finite ? top_bits(value, 10) - top_bits(value, kLoFiBits.src_b) : 0;
}

void keep_top_bits(const Values& values, std::uint32_t bits, std::size_t rows, Values& __restrict kept) {
  for (std::size_t i = 0; i < rows * kTileSide; ++i) kept[i] = top_bits(values[i], bits);
}

template <BinaryOp op>
void combine(const Values& a, const Values& b, Fidelity fidelity, bool accumulate, std::size_t rows,
             Values& __restrict result) {
  const MultipliedBits precision = multiplied_bits(fidelity);
  const bool third_phase = fidelity == Fidelity::kHiFi3;
  for (std::size_t i = 0; i < rows * kTileSide; ++i) {
    float value = op == BinaryOp::kAdd ? a[i] + b[i] : a[i] - b[i];
    if constexpr (op == BinaryOp::kMultiply) {
      value = top_bits(a[i], precision.src_a) * top_bits(b[i], precision.src_b);
      if (third_phase) value += top_bits(a[i], kLoFiBits.src_a) * low_part_of_src_b(b[i]);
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

/// Eight rows of eight values, transposed in registers: pairs of values, then quads, then halves change places.
class Square {
 public:
  static constexpr std::uint32_t kSide = 8;

  Square(const Tile& tile, std::uint32_t row, std::uint32_t column) {
    for (std::uint32_t i = 0; i < kSide; ++i)
      std::memcpy(&rows_[i], &tile.values[(row + i) * kTileSide + column], sizeof(Row));
  }

  void store_transposed(Tile& tile, std::uint32_t row, std::uint32_t column) const {
    std::array<Row, kSide> pairs;
    std::array<Row, kSide> quads;
    for (std::uint32_t i = 0; i < kSide; i += 2) {
      pairs[i] = __builtin_shufflevector(rows_[i], rows_[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
      pairs[i + 1] = __builtin_shufflevector(rows_[i], rows_[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (std::uint32_t i = 0; i < kSide; i += 2) {
      const std::uint32_t from = i / 4 * 4 + i / 2 % 2;
      quads[i] = __builtin_shufflevector(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
      quads[i + 1] = __builtin_shufflevector(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    for (std::uint32_t i = 0; i < kSide / 2; ++i) {
      const Row upper = __builtin_shufflevector(quads[i], quads[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
      const Row lower = __builtin_shufflevector(quads[i], quads[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
      std::memcpy(&tile.at(row + i, column), &upper, sizeof upper);
      std::memcpy(&tile.at(row + i + 4, column), &lower, sizeof lower);
    }
  }

 private:
  using Row = float __attribute__((vector_size(kSide * sizeof(float))));
  std::array<Row, kSide> rows_;
};

/// As pool_row on each scaled row, but all at once: transposed, they lie side by side.
template <Pool kPool>
std::array<float, kTileSide> pool_rows(const Tile& input, const Tile& scaler) {
  Tile scaled;
  for (std::size_t row = 0; row < kTileSide; ++row) {
    for (std::size_t i = 0; i < kTileSide; ++i)
      scaled.values[row * kTileSide + i] =
          input.values[row * kTileSide + i] * scaler.values[row / kFaceSide * kFaceSide * kTileSide + i];
  }
  transpose(scaled);
  for (std::size_t half = kTileValues / 2; half >= kTileSide; half /= 2) {
    float* __restrict kept = scaled.values.data();
    const float* __restrict folded = &scaled.values[half];
    for (std::size_t i = 0; i < half; ++i) kept[i] = pooled(kPool, kept[i], folded[i]);
  }
  std::array<float, kTileSide> totals;
  std::copy_n(scaled.values.begin(), kTileSide, totals.begin());
  return totals;
}

}  // namespace

std::string_view name_of(Fidelity fidelity) { return kFidelityNames.at(static_cast<std::size_t>(fidelity) - 1); }

Fidelity fidelity_named(std::string_view name, std::string_view what) {
  for (std::size_t i = 0; i < kFidelityNames.size(); ++i) {
    if (lowercase(trimmed(name)) == lowercase(kFidelityNames[i])) return static_cast<Fidelity>(i + 1);
  }
  throw InputError(what, fmt::format("{} must be LoFi, HiFi2, HiFi3 or HiFi4, not '{}'", what, name));
}

ATTNSIM_VECTORISED
void matmul_accumulate(const Tile& left, const Tile& right, Fidelity fidelity, Tile& sum, std::uint32_t rows) {
  std::uint32_t undefined_columns = 0;
  for (const std::uint32_t row : right.undefined) undefined_columns |= row;
  const std::array<std::uint32_t, kTileSide> undefined_rows = left.undefined;
  for (std::uint32_t row = 0; row < kTileSide; ++row)
    sum.undefined[row] |= undefined_rows[row] != 0 ? kAllColumns : undefined_columns;

  // Rows that only pad a small operand are undefined, or all alike.
  std::uint32_t useful_rows = rows;
  while (useful_rows > 0 && undefined_rows[useful_rows - 1] != 0) --useful_rows;
  const std::uint32_t distinct_rows = round_up(rows_before_repeats(left, sum, useful_rows), kProductRows);
  if (distinct_rows == 0) return;

  const MultipliedBits precision = multiplied_bits(fidelity);
  alignas(64) Values src_b;
  keep_top_bits(left.values, precision.src_b, distinct_rows, src_b);
  add_exact_product(src_b, right.values, top_mask(precision.src_a), distinct_rows, sum.values);
  if (fidelity == Fidelity::kHiFi3) {
    for (std::uint32_t i = 0; i < kTileValues; ++i) src_b[i] = low_part_of_src_b(left.values[i]);
    add_exact_product(src_b, right.values, top_mask(kLoFiBits.src_a), distinct_rows, sum.values);
  }
  for (std::uint32_t row = distinct_rows; row < useful_rows; ++row)
    std::memcpy(&sum.at(row, 0), &sum.at(distinct_rows - 1, 0), kTileSide * sizeof(float));
}

ATTNSIM_VECTORISED
void elementwise(BinaryOp op, const Tile& a, const Tile& b, Fidelity fidelity, bool accumulate, Tile& result,
                 std::uint32_t rows) {
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    result.undefined[row] = a.undefined[row] | b.undefined[row] | (accumulate ? result.undefined[row] : 0);
  }
  switch (op) {
    case BinaryOp::kAdd: return combine<BinaryOp::kAdd>(a.values, b.values, fidelity, accumulate, rows, result.values);
    case BinaryOp::kSubtract:
      return combine<BinaryOp::kSubtract>(a.values, b.values, fidelity, accumulate, rows, result.values);
    case BinaryOp::kMultiply:
      return combine<BinaryOp::kMultiply>(a.values, b.values, fidelity, accumulate, rows, result.values);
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
  for (std::uint32_t row = 0; row < kTileSide; row += Square::kSide) {
    for (std::uint32_t column = 0; column < row; column += Square::kSide) {
      const Square below(tile, row, column);
      Square(tile, column, row).store_transposed(tile, row, column);
      below.store_transposed(tile, column, row);
    }
    Square(tile, row, row).store_transposed(tile, row, row);
  }
  if (!tile.has_undefined()) return;
  const std::array<std::uint32_t, kTileSide> undefined = std::exchange(tile.undefined, {});
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    for (std::uint32_t column = 0; column < kTileSide; ++column)
      tile.undefined[column] |= ((undefined[row] >> column) & 1U) << row;
  }
}

void swap_faces(Tile& tile) {
  constexpr std::uint32_t kLeft = (1U << kFaceSide) - 1;
  for (std::uint32_t row = 0; row < kFaceSide; ++row) {
    std::swap_ranges(&tile.at(row, kFaceSide), &tile.at(row + 1, 0), &tile.at(row + kFaceSide, 0));
    const std::uint32_t top = tile.undefined[row];
    const std::uint32_t bottom = tile.undefined[row + kFaceSide];
    tile.undefined[row] = (top & kLeft) | bottom << kFaceSide;
    tile.undefined[row + kFaceSide] = (bottom & ~kLeft) | top >> kFaceSide;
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
  if (axis == ReduceAxis::kRow) {
    const std::array<float, kTileSide> totals =
        pool == Pool::kSum ? pool_rows<Pool::kSum>(input, scaler) : pool_rows<Pool::kMax>(input, scaler);
    for (std::uint32_t row = 0; row < rows; ++row)
      fold_into(row, 0, totals[row], (input.undefined[row] | scaler.undefined[row / kFaceSide * kFaceSide]) != 0);
    return;
  }
  std::array<float, kTileSide> columns{};
  columns.fill(identity);
  std::uint32_t undefined_columns = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint32_t scaler_row = row / kFaceSide * kFaceSide;
    const std::uint32_t undefined = input.undefined[row] | scaler.undefined[scaler_row];
    std::array<float, kTileSide> scaled{};
    for (std::uint32_t i = 0; i < kTileSide; ++i) scaled[i] = input.at(row, i) * scaler.at(scaler_row, i);
    for (std::uint32_t i = 0; i < kTileSide; ++i) columns[i] = pooled(pool, columns[i], scaled[i]);
    undefined_columns |= undefined;
  }
  if (axis == ReduceAxis::kColumn) {
    for (std::uint32_t i = 0; i < kTileSide; ++i) fold_into(0, i, columns[i], ((undefined_columns >> i) & 1U) != 0);
  } else {
    // Two passes through the multiplier, so the scaler applies twice.
    fold_into(0, 0, pool_row(pool, columns) * scaler.at(0, 0), undefined_columns != 0);
  }
}

ATTNSIM_VECTORISED
void truncate_to_tf32(Tile& tile) {
  for (float& value : tile.values) value = top_bits(value, 10);
}

ATTNSIM_VECTORISED
bool settle_in_dst(Tile& tile, std::uint32_t rows, bool fp32) {
  const std::span values = std::span(tile.values).first(rows * kTileSide);
  const std::uint32_t largest = largest_magnitude(values);
  if (!fp32 && is_nan_bits(largest)) {
    for (float& value : values) value = std::bit_cast<float>(nearest_bf16_bits(value));
  } else if (!fp32) {
    for (float& value : values) value = std::bit_cast<float>(nearest_bf16_bits_of_number(value));
  }
  return largest < kInfinityBits;
}

ATTNSIM_VECTORISED
Finiteness finiteness_of(const Tile& tile, std::uint32_t rows) {
  std::uint32_t largest = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < kTileSide; ++column) {
      const std::uint32_t defined = ((tile.undefined[row] >> column) & 1U) - 1;
      const auto bits = std::bit_cast<std::uint32_t>(tile.values[row * kTileSide + column]);
      largest = std::max(largest, bits & defined & 0x7FFFFFFFU);
    }
  }
  if (largest < kInfinityBits) return Finiteness::kFinite;
  return is_nan_bits(largest) ? Finiteness::kNan : Finiteness::kInfinite;
}

}  // namespace attnsim
