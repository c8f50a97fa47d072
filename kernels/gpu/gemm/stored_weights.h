// Weights as a GPU's memory holds them. Their bytes are made when they are read.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "kernels/gpu/gemm/weight_format.h"
#include "models/gpu/program.h"

namespace attnsim::gemm {

class WeightMatrices;

/// One or more matrices of [k, n], end to end.
struct StoredWeights {
  WeightFormat format;
  std::uint32_t k = 0;
  std::uint32_t n = 0;
  gpu::Global values;  ///< Each matrix is prepacked, or [n][k].
  gpu::Global scales;  ///< [matrix][group][n]; for e4m3, one for each matrix.
  gpu::Global zeros;   ///< Likewise: minus the scale times the zero point.
  std::shared_ptr<const WeightMatrices> matrices;

  /// The numbers that memory's codes stand for.
  Matrix meaning(std::uint32_t matrix = 0) const;

  std::uint32_t padded_k() const { return format.padded_k(k); }
  std::uint32_t padded_n() const { return format.padded_n(n); }
  std::uint32_t groups() const { return format.group_of(padded_k() - 1) + 1; }
  std::int64_t matrix_bytes() const { return std::int64_t{padded_n()} * format.bytes_of(padded_k()); }
};

/// `exact` is [k, n].
StoredWeights place_weights(gpu::Program& program, const std::string& name, const Matrix& exact,
                            const WeightFormat& format);
/// For `count` matrices of one shape, such as experts. But for the first, each is asked for only when it is read.
StoredWeights place_weights(gpu::Program& program, const std::string& name, std::uint32_t count,
                            const std::function<Matrix(std::uint32_t)>& exact, const WeightFormat& format);

}  // namespace attnsim::gemm
