#include "kernels/workloads/gemm/matrix.h"

#include <Eigen/Core>
#include <cmath>
#include <memory>

#include "base/arithmetic.h"
#include "base/process/parallel.h"
#include "models/common/numbers/codec.h"
#include "models/common/numbers/normal.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

/// Zeroes the values that lie outside the matrix, and returns the rest.
std::span<float> inside(std::uint32_t rows, std::uint32_t columns, std::uint32_t row, std::uint32_t first_column,
                        std::span<float> values) {
  const std::size_t count = row < rows ? columns - std::min(columns, first_column) : 0;
  const std::span<float> live = values.first(std::min(values.size(), count));
  std::ranges::fill(values.subspan(live.size()), 0.0F);
  return live;
}

}  // namespace

Matrix Matrix::random(std::uint64_t stream, std::uint32_t rows, std::uint32_t columns, double deviation) {
  const auto scale = static_cast<float>(std::exp2(std::round(std::log2(deviation))));
  return {rows, columns, [=](std::uint32_t row, std::uint32_t first_column, std::span<float> values) {
            const std::span<float> live = inside(rows, columns, row, first_column, values);
            fill_normal(mix(stream), std::uint64_t{row} << 32 | first_column, live, scale);
          }};
}

Matrix Matrix::weights(std::uint64_t stream, std::uint32_t rows, std::uint32_t columns) {
  // The margin keeps a power of four from lying halfway between two scales.
  return random(stream, rows, columns, 0.99 / std::sqrt(rows));
}

Matrix Matrix::of(Array array) {
  const auto rows = static_cast<std::uint32_t>(array.shape[0]);
  const auto columns = static_cast<std::uint32_t>(array.shape[1]);
  const auto held = std::make_shared<const Array>(std::move(array));
  return {rows, columns, [=](std::uint32_t row, std::uint32_t first_column, std::span<float> values) {
            const std::span<float> live = inside(rows, columns, row, first_column, values);
            if (!live.empty()) std::copy_n(&row_of(*held, row)[first_column], live.size(), live.begin());
          }};
}

Matrix Matrix::stored_as(DataFormat format) const {
  const auto rounded = [format, exact = read](std::uint32_t row, std::uint32_t first_column, std::span<float> values) {
    constexpr std::size_t kRun = 256;
    std::array<float, kRun> run;
    std::array<std::uint8_t, kRun * sizeof(float)> bytes;
    for (std::size_t done = 0; done < values.size(); done += kRun) {
      const std::size_t count = std::min(kRun, values.size() - done);
      const std::span<float> blocks = std::span(run).first(round_up(count, kFaceSide));
      exact(row, first_column + done, blocks);
      encode_values(format, Rounding::kHost, blocks, bytes.data());
      decode_values(format, bytes.data(), blocks);
      std::copy_n(run.begin(), count, &values[done]);
    }
  };
  return {rows, columns, rounded};
}

Array Matrix::to_array() const {
  Array array = zeros(rows, columns);
  for (std::uint32_t row = 0; row < rows; ++row) read(row, 0, row_of(array, row));
  return array;
}

Array zeros(std::size_t rows, std::size_t columns) { return {{rows, columns}, std::vector<float>(rows * columns)}; }

std::span<float> row_of(Array& array, std::size_t row) {
  return std::span(array.values).subspan(row * array.shape[1], array.shape[1]);
}

std::span<const float> row_of(const Array& array, std::size_t row) {
  return std::span(array.values).subspan(row * array.shape[1], array.shape[1]);
}

Array reference_product(const Array& left, const Matrix& right) {
  using Dense = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  constexpr std::uint32_t kPanel = 256;
  const auto rows = static_cast<Eigen::Index>(left.shape[0]);
  Array result = zeros(rows, right.columns);
  const Eigen::Map<const Dense> factors(left.values.data(), rows, right.rows);
  Eigen::Map<Dense> sums(result.values.data(), rows, right.columns);
  for_each_in_parallel(ceil_div(right.columns, kPanel), [&](std::size_t index) {
    const std::uint32_t first_column = index * kPanel;
    const std::uint32_t columns = std::min(kPanel, right.columns - first_column);
    Dense panel(kPanel, columns);
    for (std::uint32_t first = 0; first < right.rows; first += kPanel) {
      const std::uint32_t depth = std::min(kPanel, right.rows - first);
      for (std::uint32_t row = 0; row < depth; ++row) right.read(first + row, first_column, {&panel(row, 0), columns});
      sums.middleCols(first_column, columns).noalias() += factors.middleCols(first, depth) * panel.topRows(depth);
    }
  });
  return result;
}

}  // namespace attnsim
