// One matrix product, on any chip: activations [m, k] times weights [k, n].
#pragma once

#include "kernels/plan/settings.h"
#include "kernels/workloads/check/check.h"
#include "kernels/workloads/gemm/matrix.h"

namespace attnsim {

/// Of weights narrower than 16 bits. Floats of 8 bits are e4m3, as the activations then are, and those of 4 are mxfp4.
enum class WeightType : std::uint8_t { kInt, kFloat };

/// How weights are stored. Each family of chips has its own formats for a width, and its own packing.
struct WeightStorage {
  std::uint32_t bits = 16;
  bool prepacked = false;
  WeightType type = WeightType::kInt;
  std::uint32_t group_size =
      128;                   ///< The integers along k that share a scale; 0 is all. A chip's keys may override it.
  bool zero_points = false;  ///< Each group of integers has one. Likewise.

  static WeightStorage from(Settings& settings);
  bool operator==(const WeightStorage&) const = default;
};

struct GemmWorkload {
  std::uint32_t m = 0;
  std::uint32_t n = 0;
  std::uint32_t k = 0;
  WeightStorage storage;
  std::uint64_t seed = 0;
  Matrix activations;
  Matrix weights;  ///< Exact in bf16, before any narrower format has rounded them.

  /// Throws InputError.
  static GemmWorkload from(Settings& settings);

  double flops() const { return 2.0 * m * n * k; }
};

/// `weight_bits`, `weight_type` and `weight_layout`.
std::vector<Key> weight_keys();
/// Those, and `m`, `n`, `k` and `seed`.
std::vector<Key> gemm_keys();

/// Compares two arrays of [rows, columns], in runs of a row so that one wrong tile shows.
Check compare_matrices(const Array& output, const Array& reference, double tolerance);

}  // namespace attnsim
