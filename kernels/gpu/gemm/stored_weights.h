// Weights as a GPU's memory holds them: bf16, or integers with a scale and a zero point for each group of k.
#pragma once

#include "kernels/gpu/gemm/packed_layout.h"
#include "kernels/workloads/gemm/gemm_workload.h"
#include "models/gpu/program.h"

namespace attnsim::gemm {

struct WeightFormat {
  std::uint32_t bits = 16;
  bool prepacked = false;
  PackedLayout layout;
  bool wide_rows = true;         ///< TMA sees a block as 32 rows, and not as 256.
  std::uint32_t group_size = 0;  ///< 0 is all of k.
  bool zero_points = false;      ///< Without them the middle code is zero.

  /// Throws InputError.
  static WeightFormat from(Settings& settings);

  bool quantised() const { return bits < 16; }
  std::uint32_t group_of(std::uint32_t k) const { return group_size == 0 ? 0 : k / group_size; }
  std::uint32_t bytes_of(std::uint32_t weights) const { return weights * bits / 8; }
  /// Of a product whose result is rounded to bf16.
  double tolerance() const { return zero_points ? 0.02 : 0.01; }
  std::string describe() const;
};

/// The keys of `WeightFormat`. They follow a workload's keys, whose `weight_bits` and `weight_layout` they replace.
std::vector<Key> format_keys();

struct StoredWeights {
  gpu::Global values;  ///< Prepacked, or [n][k].
  gpu::Global scales;  ///< bf16, [group][n].
  gpu::Global zeros;   ///< Likewise: minus the scale times the zero point.
  Matrix meaning;      ///< [k, n]: the numbers that all this stands for.
};

/// Rows of k are padded with zeros to what TMA can address.
std::uint32_t padded_depth(std::uint32_t k);

/// `exact` is [k, n]. Throws InputError for a shape that the format cannot hold.
StoredWeights place_weights(gpu::Program& program, const std::string& name, const Matrix& exact,
                            const WeightFormat& format);

}  // namespace attnsim::gemm
