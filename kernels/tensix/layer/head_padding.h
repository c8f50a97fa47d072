// On Tensix every head starts a new tile, so the weights that make or take heads are padded with zeros.
#pragma once

#include "kernels/workloads/gemm/matrix.h"

namespace attnsim {

/// A matrix whose columns are heads of `width`.
struct HeadColumns {
  Matrix matrix;
  std::uint32_t width;
};

/// The parts side by side. Reads must stay within one tile's columns.
Matrix with_padded_columns(std::vector<HeadColumns> parts);
/// For a matrix whose rows are heads of `width`.
Matrix with_padded_rows(const Matrix& matrix, std::uint32_t width);

}  // namespace attnsim
