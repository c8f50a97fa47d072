// The product's device code: a producer that feeds a ring of stages by TMA, and consumers that run wgmma on them.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/gpu/gemm/product.h"

namespace attnsim::gemm {

enum class RowList : std::uint8_t { kInput, kResult };

/// What the warp groups share. It has at least one problem.
struct Pipeline : Product {
  Tiling tiling;
  /// If any problem lists its rows: a table with a row for each RowList, in which the problems follow each other.
  gpu::Global row_lists;
  std::vector<std::uint32_t> list_starts;  ///< For each problem, its first column there.
  gpu::Global partial_sums;                ///< Floats: [split][m][n], or for a chain a tile in each slot.
  gpu::Global steps_summed;                ///< For each consumer of each slot of a chain.
  gpu::Shared staged_activations;
  gpu::Shared staged_weights;
  gpu::Shared staged_scales;
  gpu::Shared staged_zeros;
  gpu::Barrier full;
  gpu::Barrier empty;

  bool gathers() const { return !list_starts.empty(); }
  /// If it gathers: where `count` rows of a piece's problem, from its `first`, lie in the input or the result.
  gpu::Task find_rows(gpu::WarpGroup& group, RowList list, const Piece& piece, std::uint32_t first, std::uint32_t count,
                      std::vector<std::int64_t>& offsets) const;
};

/// Setting up barriers, descriptors and the scheduler, and finding a piece of work.
inline constexpr gpu::Instructions kEntry = {.alu = 100, .scalar = 100};
inline constexpr gpu::Instructions kNextPiece = {.alu = 40, .scalar = 40};

gpu::Task produce(gpu::WarpGroup& group, const Pipeline& kernel);
gpu::Task consume(gpu::WarpGroup& group, const Pipeline& kernel);

}  // namespace attnsim::gemm
