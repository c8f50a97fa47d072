#include "kernels/tensix/layer/head_padding.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace attnsim {
namespace {

std::uint32_t padded_count(std::uint32_t count, std::uint32_t width) {
  return count / width * round_up(width, kTileSide);
}

}  // namespace

Matrix with_padded_columns(std::vector<HeadColumns> parts) {
  Matrix whole = {.rows = parts.front().matrix.rows};
  for (const HeadColumns& part : parts) whole.columns += padded_count(part.matrix.columns, part.width);
  whole.read = [parts = std::move(parts)](std::uint32_t row, std::uint32_t column, std::span<float> values) {
    std::size_t live = 0;
    for (const HeadColumns& part : parts) {
      const std::uint32_t columns = padded_count(part.matrix.columns, part.width);
      if (column >= columns) {
        column -= columns;
        continue;
      }
      const std::uint32_t stride = round_up(part.width, kTileSide);
      live = std::min<std::size_t>(values.size(), part.width - std::min(part.width, column % stride));
      part.matrix.read(row, column / stride * part.width + column % stride, values.first(live));
      break;
    }
    std::ranges::fill(values.subspan(live), 0.0F);
  };
  return whole;
}

Matrix with_padded_rows(const Matrix& matrix, std::uint32_t width) {
  const std::uint32_t stride = round_up(width, kTileSide);
  return {padded_count(matrix.rows, width), matrix.columns,
          [matrix, width, stride](std::uint32_t row, std::uint32_t column, std::span<float> values) {
            matrix.read(row % stride < width ? row / stride * width + row % stride : matrix.rows, column, values);
          }};
}

}  // namespace attnsim
