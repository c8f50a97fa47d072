// Matrices in global memory, with a row for each token.
#pragma once

#include "kernels/gpu/plan.h"
#include "kernels/workloads/gemm/matrix.h"

namespace attnsim {

struct DeviceMatrix {
  gpu::Global first;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::uint32_t pitch = 0;  ///< Values from one row to the next.
  gpu::Element element = gpu::Element::kBf16;

  gpu::Global at(std::int64_t row, std::int64_t column) const {
    return first + bytes_of(element) * (row * pitch + column);
  }
  DeviceMatrix column_range(std::uint32_t from, std::uint32_t count) const {
    return {at(0, from), rows, count, pitch, element};
  }
  /// `count` values of a row, or as many as it has left.
  gpu::Rows run(std::uint32_t row, std::uint32_t column, std::uint32_t count) const {
    return {at(row, column), 1, bytes_of(element) * std::min(count, columns - column)};
  }
};

DeviceMatrix place_matrix(gpu::Program& program, const std::string& name, const Matrix& matrix,
                          gpu::Element element = gpu::Element::kBf16);
/// Each value must be stored exactly once.
DeviceMatrix place_result(gpu::Program& program, const std::string& name, std::uint32_t rows, std::uint32_t columns,
                          gpu::Element element = gpu::Element::kBf16);
/// With `report`, raises `unwritten_output` for values that nothing stored.
Array read_matrix(gpu::World& world, const DeviceMatrix& matrix, bool report);

}  // namespace attnsim
