// The product's device code: a producer that feeds a ring of stages by TMA, and consumers that run wgmma on them.
#pragma once

#include "kernels/gpu/gemm/gemm_tiling.h"

namespace attnsim::gemm {

struct Product {
  WeightFormat format;
  Tiling tiling;
  gpu::Global activations;  ///< bf16, [m][padded_depth(k)].
  StoredWeights weights;
  gpu::Global result;  ///< bf16, [m][n].
};

/// Adds the scratch buffers, and one or two launches of that name.
void add_launches(gpu::Program& program, const std::string& name, const Product& product);

/// What the warp groups share.
struct Pipeline : Product {
  gpu::Global partial_sums;  ///< Floats: [split][m][n], or for a chain a tile in each slot.
  gpu::Global steps_summed;  ///< For each consumer of each slot of a chain.
  gpu::Shared staged_activations;
  gpu::Shared staged_weights;
  gpu::Shared staged_scales;
  gpu::Shared staged_zeros;
  gpu::Barrier full;
  gpu::Barrier empty;
};

/// Setting up barriers, descriptors and the scheduler, and finding a piece of work.
inline constexpr gpu::Instructions kEntry = {.alu = 100, .scalar = 100};
inline constexpr gpu::Instructions kNextPiece = {.alu = 40, .scalar = 40};

gpu::Task consume(gpu::WarpGroup& group, const Pipeline& kernel);

}  // namespace attnsim::gemm
