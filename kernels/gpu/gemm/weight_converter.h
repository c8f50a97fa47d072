// Brings a stage of integer or mxfp4 weights from shared memory into a consumer's registers, as bf16.
#pragma once

#include "kernels/gpu/gemm/gemm_kernel.h"

namespace attnsim::gemm {

class Converter {
 public:
  Converter(gpu::WarpGroup& group, const Pipeline& kernel);

  gpu::Task convert(std::uint32_t stage);
  /// 64 rows for each half of a block that this consumer has, by 64 of k.
  gpu::Fragment& weights() { return weights_; }

 private:
  /// The halves of the tile's blocks are dealt to the consumers in turn.
  std::uint32_t half_at(std::uint32_t part) const { return part * kernel_.tiling.consumers + group_.index() - 1; }
  /// The column of the tile that a row of `weights` is.
  std::uint32_t n_of(std::uint32_t row) const { return half_at(row / kStepRows) * kStepRows + row % kStepRows; }
  gpu::Instructions instructions() const;
  gpu::Instructions weight_loads() const;
  void unpack(std::uint32_t part, std::span<const std::uint8_t> stage);
  void gather(std::uint32_t part, std::span<const std::uint8_t> stage);
  void scale_floats(std::span<const std::uint8_t> exponents);
  void scale_integers(std::span<const std::uint8_t> scales, std::span<const std::uint8_t> zeros);

  gpu::WarpGroup& group_;
  const Pipeline& kernel_;
  const WeightFormat& format_;
  gpu::Fragment weights_;
  gpu::Instructions each_stage_;
};

}  // namespace attnsim::gemm
