// A layer's weights by their names in a checkpoint: the checkpoint's own, or seeded random ones of the same shapes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kernels/workloads/gemm/matrix.h"
#include "kernels/workloads/model/checkpoint/checkpoint.h"

namespace attnsim {

/// Some of the indices along one side of a stored tensor, in the order in which a matrix has them.
struct Pick {
  std::uint32_t extent = 0;  ///< Of that side.
  std::uint32_t count = 0;
  std::function<std::uint32_t(std::uint32_t)> index;

  static Pick all(std::uint32_t extent) { return of_parts(1, extent, 0, extent); }
  /// The side is `parts` runs of `part_width`, such as heads. This picks `width` of each, from its `first` on.
  static Pick of_parts(std::uint32_t parts, std::uint32_t part_width, std::uint32_t first, std::uint32_t width);
  /// The same, but in each head of `head_width` column i moves next to column i + `columns` / 2.
  Pick paired(std::uint32_t head_width, std::uint32_t columns) const;
};

/// Where a matrix lies in a checkpoint.
struct WeightPlace {
  std::string name;           ///< Below the layer's prefix.
  bool is_transposed = true;  ///< As [outputs, inputs] is, for a matrix that is [inputs, outputs].
  std::optional<TensorSlice> slice = std::nullopt;
};

/// Nothing is read or made before a matrix is. A getter throws InputError if the checkpoint lacks such a tensor.
class WeightSource {
 public:
  explicit WeightSource(std::uint64_t seed = 0) : seed_(seed) {}
  /// `prefix` is that of the names of the layer's tensors.
  WeightSource(std::shared_ptr<Checkpoint> checkpoint, std::string prefix);

  bool is_random() const { return checkpoint_ == nullptr; }
  /// Empty if there is no such tensor, or no checkpoint.
  std::vector<std::size_t> shape_of(const std::string& name) const;

  /// Random values keep a product of `terms` terms about as large as its input; 0 is the matrix's rows.
  Matrix matrix(const WeightPlace& place, const Pick& rows, const Pick& columns, std::uint32_t terms = 0) const;
  /// The `weight` of a linear module, as [inputs, outputs].
  Matrix linear(const std::string& module, std::uint32_t inputs, const Pick& outputs) const {
    return matrix({module + ".weight"}, Pick::all(inputs), outputs);
  }
  /// A tensor of one dimension, as [1, columns]. Random values are small.
  Matrix terms(const WeightPlace& place, const Pick& columns) const;
  /// The same plus `offset`. Random values are near 1, as trained gains are.
  Matrix gains(const std::string& name, const Pick& columns, float offset = 0) const;

 private:
  std::uint64_t stream_of(const WeightPlace& place, const Pick& rows, const Pick& columns) const;

  std::uint64_t seed_ = 0;
  std::shared_ptr<Checkpoint> checkpoint_;
  std::string prefix_;
};

/// A matrix whose value at (row, column) is `value(row, column)`.
Matrix matrix_of(std::uint32_t rows, std::uint32_t columns, std::function<float(std::uint32_t, std::uint32_t)> value);
/// `matrix` times `factor()`, which is called only when the matrix is read.
Matrix scaled(const Matrix& matrix, std::function<float()> factor);
Matrix scaled(const Matrix& matrix, double factor);
float value_at(const Matrix& matrix, std::uint32_t row, std::uint32_t column);

}  // namespace attnsim
