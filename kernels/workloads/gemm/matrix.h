// The operands of matrix products. They are made when they are read, so large weights take no memory.
#pragma once

#include <functional>
#include <span>

#include "base/files/npy.h"
#include "models/common/numbers/tile.h"

namespace attnsim {

/// Fills `values` with part of a row. Past the matrix's edges they are zero. It must be pure and thread-safe.
using MatrixReader = std::function<void(std::uint32_t row, std::uint32_t first_column, std::span<float> values)>;

struct Matrix {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  MatrixReader read;

  /// Normally distributed values, each exact in bf16. The deviation is the power of two nearest to `deviation`.
  static Matrix random(std::uint64_t stream, std::uint32_t rows, std::uint32_t columns, double deviation = 1);
  /// Random weights that keep their product about as large as the left operand.
  static Matrix weights(std::uint64_t stream, std::uint32_t rows, std::uint32_t columns);
  /// `array` is [rows, columns].
  static Matrix of(Array array);

  /// The values as a host leaves them in that format. Reads must start at a multiple of 16 columns.
  Matrix stored_as(DataFormat format) const;
  Array to_array() const;
};

Array zeros(std::size_t rows, std::size_t columns);
/// Of an array of [rows, columns].
std::span<float> row_of(Array& array, std::size_t row);
std::span<const float> row_of(const Array& array, std::size_t row);

/// With Eigen, in fp32, on all cores. `right` is read in runs that start at multiples of 256 columns.
Array reference_product(const Array& left, const Matrix& right);

}  // namespace attnsim
