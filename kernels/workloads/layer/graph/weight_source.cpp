#include "kernels/workloads/layer/graph/weight_source.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/random.h"

namespace attnsim {

Pick Pick::of_parts(std::uint32_t parts, std::uint32_t part_width, std::uint32_t first, std::uint32_t width) {
  if (parts == 1) return {part_width, width, [first](std::uint32_t i) { return first + i; }};
  return {parts * part_width, parts * width,
          [=](std::uint32_t i) { return i / width * part_width + first + i % width; }};
}

Pick Pick::paired(std::uint32_t head_width, std::uint32_t columns) const {
  return {extent, count, [head_width, columns, unpaired = index](std::uint32_t i) {
            const std::uint32_t column = i % head_width;
            return unpaired(column < columns ? i - column + column / 2 + column % 2 * (columns / 2) : i);
          }};
}

WeightSource::WeightSource(std::shared_ptr<Checkpoint> checkpoint, std::string prefix)
    : checkpoint_(std::move(checkpoint)), prefix_(std::move(prefix)) {}

std::vector<std::size_t> WeightSource::shape_of(const std::string& name) const {
  return checkpoint_ ? checkpoint_->shape_of(prefix_ + name) : std::vector<std::size_t>{};
}

std::uint64_t WeightSource::stream_of(const WeightPlace& place, const Pick& rows, const Pick& columns) const {
  std::uint64_t stream = mix(~seed_);
  for (const char letter : place.name) stream = mix(stream + static_cast<unsigned char>(letter));
  for (const std::uint32_t index : {rows.index(0), columns.index(0), place.slice ? place.slice->index : 0})
    stream = mix(stream + index);
  return stream;
}

Matrix WeightSource::matrix(const WeightPlace& place, const Pick& rows, const Pick& columns,
                            std::uint32_t terms) const {
  if (is_random()) {
    const std::uint64_t stream = stream_of(place, rows, columns);
    return terms == 0 ? Matrix::weights(stream, rows.count, columns.count)
                      : Matrix::random(stream, rows.count, columns.count, 0.99 / std::sqrt(terms));
  }
  const std::string name = prefix_ + place.name;
  if (place.is_transposed) {
    const auto stored = checkpoint_->tensor(name, {columns.extent, rows.extent}, place.slice);
    return matrix_of(rows.count, columns.count,
                     [=](auto row, auto column) { return stored(columns.index(column), rows.index(row)); });
  }
  const auto stored = checkpoint_->tensor(name, {rows.extent, columns.extent}, place.slice);
  return matrix_of(rows.count, columns.count,
                   [=](auto row, auto column) { return stored(rows.index(row), columns.index(column)); });
}

Matrix WeightSource::terms(const WeightPlace& place, const Pick& columns) const {
  if (is_random()) return Matrix::random(stream_of(place, columns, columns), 1, columns.count, 0.125);
  const auto stored = checkpoint_->tensor(prefix_ + place.name, {columns.extent}, place.slice);
  return matrix_of(1, columns.count, [=](auto /*row*/, auto column) { return stored(0, columns.index(column)); });
}

Matrix WeightSource::gains(const std::string& name, const Pick& columns, float offset) const {
  return matrix_of(1, columns.count,
                   [stored = terms({name}, columns), offset, is_drawn = is_random()](auto row, auto column) {
                     const float value = value_at(stored, row, column);
                     return is_drawn ? from_bf16(bf16_nearest_even(1 + value)) : offset + value;
                   });
}

Matrix matrix_of(std::uint32_t rows, std::uint32_t columns, std::function<float(std::uint32_t, std::uint32_t)> value) {
  return {rows, columns,
          [rows, columns, value = std::move(value)](std::uint32_t row, std::uint32_t column, std::span<float> values) {
            for (float& one : values) {
              one = row < rows && column < columns ? value(row, column) : 0;
              ++column;
            }
          }};
}

Matrix scaled(const Matrix& matrix, std::function<float()> factor) {
  return {matrix.rows, matrix.columns,
          [read = matrix.read, factor = std::move(factor)](auto row, auto column, std::span<float> values) {
            read(row, column, values);
            const float by = factor();
            for (float& value : values) value *= by;
          }};
}

Matrix scaled(const Matrix& matrix, double factor) {
  return factor == 1 ? matrix : scaled(matrix, [factor] { return static_cast<float>(factor); });
}

float value_at(const Matrix& matrix, std::uint32_t row, std::uint32_t column) {
  float value = 0;
  matrix.read(row, column, {&value, 1});
  return value;
}

}  // namespace attnsim
