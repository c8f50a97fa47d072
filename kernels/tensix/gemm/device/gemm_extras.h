// What the host and the extended parts of gemm agree on, beyond gemm_layout.h. Those parts take weights that are
// sharded over the DRAM banks, operands that are interleaved over L1, and a bias.
#pragma once

#include "kernels/tensix/gemm/device/gemm_layout.h"

namespace gemm {

/// A tile for each column of a block of the result, with the bias in every row.
constexpr auto kBias = static_cast<Cb>(kOut + 1);

/// Blocks of sharded weights in their buffer: one is multiplied while two are on their way.
constexpr uint32_t kShardBufferBlocks = 3;

/// These follow the Shape in the common arguments. With sharded weights, the virtual channel for a core's requests
/// follows its Place.
struct Extras {
  uint32_t columns;      ///< Of a block, that are real. Shape::columns may pad them to whole Dst sections.
  uint32_t shard_bytes;  ///< 0 unless the weights are sharded. Page i is then core i's: its blocks, each row by row.
  uint32_t left_across;  ///< The width of the matrix in which the operand lies.
  uint32_t left_in_l1;
  uint32_t out_across;
  uint32_t out_in_l1;
  uint32_t bias_address;  ///< 0 without a bias.
};

}  // namespace gemm
