#include "kernels/gpu/common/matrix_buffers.h"

#include "kernels/gpu/common/buffers.h"

namespace attnsim {

DeviceMatrix place_matrix(gpu::Program& program, const std::string& name, const Matrix& matrix, gpu::Element element) {
  return {program.add(matrix_buffer(name, matrix.rows, matrix.columns, element, matrix.read)), matrix.rows,
          matrix.columns, matrix.columns, element};
}

DeviceMatrix place_result(gpu::Program& program, const std::string& name, std::uint32_t rows, std::uint32_t columns,
                          gpu::Element element) {
  return {program.add({.name = name, .bytes = std::uint64_t{bytes_of(element)} * rows * columns, .written_once = true}),
          rows, columns, columns, element};
}

Array read_matrix(gpu::World& world, const DeviceMatrix& matrix, bool report) {
  Array array = zeros(matrix.rows, matrix.columns);
  for (std::uint32_t row = 0; row < matrix.rows; ++row)
    read_back(world, matrix.at(row, 0), matrix.element, row_of(array, row), report);
  return array;
}

}  // namespace attnsim
