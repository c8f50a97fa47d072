// The formats of weights on a GPU: bf16, integers with a scale for each group of k, e4m3 and mxfp4.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/gpu/gemm/packed_layout.h"
#include "kernels/workloads/gemm/gemm_workload.h"
#include "models/gpu/tile/api/types.h"

namespace attnsim::gemm {

/// In mxfp4 so many values of k share an exponent, which is a byte with this bias.
inline constexpr std::uint32_t kMxGroup = 32;
inline constexpr int kMxExponentBias = 127;

struct WeightFormat {
  std::uint32_t bits = 16;
  WeightType type = WeightType::kInt;
  bool prepacked = false;
  PackedLayout layout;
  bool wide_rows = true;         ///< TMA sees a block as 32 rows, and not as 256.
  std::uint32_t group_size = 0;  ///< 0 is all of k.
  bool zero_points = false;      ///< Of integers. Without them the middle code is zero.

  /// `settings` gives the details that `storage` leaves open. Throws InputError.
  static WeightFormat of(const WeightStorage& storage, Settings& settings);

  bool is_fp8() const { return bits == 8 && type == WeightType::kFloat; }
  bool is_mxfp4() const { return bits == 4 && type == WeightType::kFloat; }
  /// The tensor cores cannot read such weights, so the consumers turn them into bf16.
  bool converted() const { return bits < 16 && !is_fp8(); }
  /// Of the activations.
  gpu::Element input() const { return is_fp8() ? gpu::Element::kE4m3 : gpu::Element::kBf16; }

  /// The values of k in a stage: 128 bytes of each row of activations.
  std::uint32_t tile_k() const { return is_fp8() ? 2 * kTileK : kTileK; }
  /// Memory holds whole blocks of converted weights, and rows of whole 16 bytes of the others.
  std::uint32_t padded_k(std::uint32_t k) const;
  std::uint32_t padded_n(std::uint32_t n) const;
  /// The values that the kernel reads of each row of activations.
  std::uint32_t input_columns(std::uint32_t k) const;
  std::uint32_t bytes_of(std::uint32_t weights) const { return weights * bits / 8; }
  /// With the scales of a large matrix.
  double bytes_per_weight() const;

  std::uint32_t group_of(std::uint32_t k) const { return group_size == 0 ? 0 : k / group_size; }
  /// Of one scale: a float for e4m3, an exponent for mxfp4 and bf16 for integers.
  std::uint32_t scale_bytes() const;
  /// The groups that a stage of converted weights has.
  std::uint32_t groups_in_stage() const { return group_of(kTileK - 1) + 1; }

  /// Of a product whose result is rounded to bf16, against its operands as memory holds them.
  double tolerance() const { return zero_points ? 0.02 : 0.01; }
  /// What rounding the activations to `input()` adds. e4m3 is 2.7% off in the root mean square.
  double input_tolerance() const { return is_fp8() ? 0.04 : 0; }
  std::string describe() const;
};

/// The keys of `WeightFormat`. They follow a workload's keys, whose `weight_bits` and `weight_layout` they replace.
std::vector<Key> format_keys();

}  // namespace attnsim::gemm
