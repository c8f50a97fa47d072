// Turns a matrix of weights into the codes and scales of a format.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "kernels/gpu/gemm/weight_format.h"

namespace attnsim::gemm {

/// A scale follows from the extremes of the weights that share it, and is worked out when it is first needed. Threads
/// may share a quantiser.
class Quantiser {
 public:
  /// `exact` is [k, n].
  Quantiser(Matrix exact, const WeightFormat& format);

  /// What one step of a code is worth.
  float scale(std::uint32_t group, std::uint32_t n) const;
  /// The integer code that stands for zero.
  float zero_point(std::uint32_t group, std::uint32_t n) const;
  /// The codes of a row, in the block of columns that starts at `first_n`.
  void encode(std::uint32_t k, std::uint32_t first_n, std::span<std::uint16_t, kBlockN> codes) const;
  /// The numbers that the codes of part of a row stand for.
  void read(std::uint32_t k, std::uint32_t first_n, std::span<float> values) const;

 private:
  /// Of one group in a block of columns.
  struct Scales {
    std::array<std::uint16_t, kBlockN> steps;  ///< bf16
    std::array<std::uint8_t, kBlockN> zeros;
  };
  struct LazyScales {
    std::once_flag known;
    std::unique_ptr<Scales> scales;
  };

  const Scales& scales_of(std::uint32_t group, std::uint32_t n) const;
  Scales fit_scales(std::uint32_t group, std::uint32_t first_n) const;
  float tensor_scale() const;

  Matrix exact_;
  WeightFormat format_;
  std::uint32_t blocks_across_;
  mutable std::vector<LazyScales> table_;  ///< [group][block of columns]
  mutable std::once_flag tensor_scale_known_;
  mutable float tensor_scale_ = 1;
};

}  // namespace attnsim::gemm
