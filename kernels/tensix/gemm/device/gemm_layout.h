// What the host and the device code of gemm agree on. Sizes are in tiles.
#pragma once

#include <cstdint>

namespace gemm {

using std::uint32_t;

enum Cb : uint32_t { kLeft, kRight, kPartial, kOut };

/// Each operand has two: its sender counts the receivers that have room, and they count the blocks that have come.
enum Semaphore : uint32_t { kLeftRoom, kLeftArrived, kRightRoom, kRightArrived, kSemaphores };

/// The common arguments of all three kernels.
struct Shape {
  uint32_t m;
  uint32_t k;
  uint32_t n;
  uint32_t rows;  ///< Of a block of the result.
  uint32_t columns;
  uint32_t depth;       ///< Of a block of either operand.
  uint32_t row_blocks;  ///< Blocks of the result that a core makes, down and across.
  uint32_t column_blocks;
  uint32_t dst_rows;  ///< The part of a block that Dst holds.
  uint32_t dst_columns;
  uint32_t shard_blocks;    ///< Blocks of the left operand in each core's L1; 0 if it and the result are in DRAM.
  uint32_t packed_columns;  ///< Blocks across the prepacked right operand; 0 if its tiles are interleaved.
  uint32_t in_pairs;        ///< The reader fetches both operands.
  uint32_t left_address;
  uint32_t right_address;
  uint32_t out_address;
};

/// The cores that share an operand's blocks, as a rectangle of NoC nodes.
struct Team {
  uint32_t members;
  uint32_t position;  ///< This core's. The first reads DRAM.
  uint32_t first_node;
  uint32_t last_node;
};

/// A core's own arguments. With a sharded left operand the nodes of its team follow.
struct Place {
  uint32_t first_row;
  uint32_t first_column;
  Team left;
  Team right;
};

// The rest is for the extended parts, which take weights that are sharded over the DRAM banks, operands that are
// interleaved over L1, and a bias.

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
