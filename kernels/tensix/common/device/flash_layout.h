// What the host and the device code of flash_decode and flash_prefill agree on.
#pragma once

#include <cstdint>

namespace flash {

using std::int32_t;
using std::uint32_t;

/// The circular buffers. A partial result travels as its maxima, its sums and then its unnormalised output.
enum Cb : uint32_t {
  kQueries,
  kKeys,
  kValues,
  kOnes,
  kMasks,
  kPageTable,
  kScores,
  kWeights,
  kMaximumA,
  kMaximumB,
  kSumA,
  kSumB,
  kCorrection,
  kPartial,
  kRescaled,
  kProduct,
  kOut,
  kStash,
  kIncoming,
  kOutgoing,
};

/// The pages of kMasks. A sloping edge crosses two tiles of a row.
enum MaskTile : uint32_t { kVisible, kHidden, kEndEdge, kStartEdge = kEndEdge + 2, kMaskTiles = kStartEdge + 2 };

enum ChainSemaphore : uint32_t { kNextHasRoom, kBlockArrived, kChainSemaphores };

/// A bf16 sum stops growing after a few hundred like terms, so a longer job sets its result aside this often.
constexpr uint32_t kBlocksPerRun = 64;
constexpr uint32_t kNoCore = ~0U;

/// The common arguments of all three kernels. Sizes are in tiles.
struct Shape {
  uint32_t dim_tiles;
  uint32_t value_tiles;
  uint32_t block_tiles;
  uint32_t rows;        ///< Of queries in a job.
  uint32_t group_rows;  ///< Rows that are computed together; it divides `rows`.
  uint32_t dst_tiles;
  uint32_t scale_bits;  ///< What multiplies a stored score, as a float: by default 1 / sqrt(head_dim).
  uint32_t exp_approx;
  uint32_t exp_on_pack;
  uint32_t wide_scores;  ///< Scores and weights are fp32. All else between the passes is bf16.
  uint32_t start_slope;  ///< 1 if each query's first key is one later than that of the query before.
  uint32_t end_slope;
  uint32_t windowed;
  uint32_t kv_heads;
  uint32_t page_tiles;     ///< Positions in a page of the cache; 0 if it is flat.
  uint32_t run_tiles;      ///< Positions that lie together in one bank; 0 if single tiles are interleaved.
  uint32_t barrier_bytes;  ///< Of single tiles in flight.
  uint32_t values_are_keys;
  uint32_t queries_in_l1;
  uint32_t query_address;
  uint32_t key_address;
  uint32_t value_address;
  uint32_t table_address;
  uint32_t table_bytes;
  uint32_t out_address;
  uint32_t inbox_address;
};

/// Some queries against a run of key blocks. A core's own arguments are the address and the count of its jobs.
struct Job {
  uint32_t query_row;  ///< The first row of tiles, in the queries and in the output.
  uint32_t sequence;
  uint32_t cache_head;  ///< Its KV head if the cache is paged, else that head's first row of tiles.
  uint32_t first_block;
  uint32_t blocks;
  uint32_t end_tile;  ///< Tiles of keys from here on are read with their block, but not computed on.
  int32_t start_key;  ///< The first query sees the keys from `start_key` up to `end_key`.
  int32_t end_key;
  uint32_t new_queries;  ///< These differ from those of the job before.
  uint32_t new_masks;
  uint32_t new_sequence;
  uint32_t first_head;  ///< Decode: the rows of the output tiles that are this job's.
  uint32_t heads;
  uint32_t children;  ///< Decode: partial results to merge, one in each round.
  uint32_t round;     ///< Decode: when `to` takes this job's result.
  uint32_t from;      ///< Prefill: the node that supplies keys and values, or kNoCore for DRAM.
  uint32_t to;        ///< The node that gets the result in decode, or keys and values in prefill; or kNoCore.
};

// The rest is for the extended parts. The plan chooses one only for a run that needs it, so that plain runs pay no
// instruction for what they do not use.

/// A tile for each row of a job's queries. Column 0 holds each query's sink, in the unit of the stored scores.
constexpr auto kSinks = static_cast<Cb>(kOutgoing + 1);

/// These follow the Shape in the common arguments.
struct Extras {
  /// 0 without a soft-cap. Else scale / cap, as a float; the stored scores are then tanh's, and `scale_bits` is the
  /// cap.
  uint32_t cap_factor_bits;
  uint32_t sink_address;       ///< 0 without sinks. Row r of the queries has page r.
  uint32_t group;              ///< Decode: consecutive rows that belong to one token.
  uint32_t chain_semaphore;    ///< Decode: the id of the first ChainSemaphore.
  uint32_t query_tiles_in_l1;  ///< Decode: the tiles are interleaved over the L1 of all cores, not over DRAM.
  uint32_t output_in_l1;
};

/// Decode: a core's third argument is the address of these, one for each of its jobs. `Job::from` is then the node
/// that supplies keys and values, or kNoCore for DRAM.
struct JobExtras {
  uint32_t next;          ///< The node that gets the keys and values in turn, or kNoCore.
  uint32_t earlier_rows;  ///< Rows of the job's first token that lie in the row of tiles before.
  uint32_t owns_tiles;    ///< No other job writes to its output tiles.
};

}  // namespace flash
