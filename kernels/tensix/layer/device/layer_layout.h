// What the host and the device code of the layer's small stages agree on. Sizes are in tiles. The rows of an
// activation are the sequences, and each head starts a new tile.
#pragma once

#include "kernels/tensix/common/device/head_layout.h"

namespace layer {

using std::uint32_t;

enum Cb : uint32_t { kFirst, kSecond, kThird, kConstant, kScratch, kScale, kPartial, kPartials, kOut, kCacheOut };

/// Tiles that an element-wise stage reads for each barrier.
constexpr uint32_t kChunkTiles = 4;
/// What one read from DRAM brings of a table of words.
constexpr uint32_t kLookupBytes = 64;

/// A core's own arguments, in every stage but the norm: its share of the units of work.
struct Run {
  uint32_t first;
  uint32_t end;
};

struct Operand {
  uint32_t address;
  uint32_t across;
  uint32_t first_column;
};

/// A unit is a tile of the result: first + second, or silu(first) * second.
struct Elementwise {
  Operand first;
  Operand second;
  Operand result;
  uint32_t is_gate;
};

struct Norm {
  uint32_t input_address;
  uint32_t gains_address;
  uint32_t ones_address;
  uint32_t result_address;
  uint32_t across;
  uint32_t members;  ///< Cores that share a row of tiles.
  uint32_t pages;    ///< Columns of each member but the last.
  uint32_t inverse_width_bits;
  uint32_t epsilon_bits;
};

/// A core's own arguments in the norm. The nodes of its team follow.
struct NormShare {
  Run rows;
  uint32_t member;
  uint32_t columns;
};

struct Heads {
  flash::HeadLayout layout;
  uint32_t batch;
  uint32_t dim_tiles;
  uint32_t value_tiles;
  uint32_t tile_bytes;  ///< Of attention's queries and output, whose tiles may be half as high.

  uint32_t query_columns() const { return layout.group * layout.kv_heads * dim_tiles; }
  uint32_t key_columns() const { return layout.kv_heads * dim_tiles; }
  uint32_t cache_columns() const { return layout.kv_heads * (dim_tiles + value_tiles); }
  uint32_t all_columns() const { return query_columns() + cache_columns(); }
  /// Values do not turn.
  bool turns(uint32_t tile) const { return tile % all_columns() < query_columns() + key_columns(); }
};

/// A unit is a tile of the projected queries, keys and values.
struct Rope {
  Heads heads;
  uint32_t input_address;
  uint32_t cosine_address;
  uint32_t sine_address;
  uint32_t swap_address;
  uint32_t query_address;
  uint32_t new_rows_address;  ///< The keys and then the values, in the cache's format.
};

struct CacheHalf {
  uint32_t address;
  uint32_t page_bytes;
};

/// A unit is the keys or the values of one KV head of one sequence.
struct Append {
  Heads heads;
  CacheHalf keys;
  CacheHalf values;
  uint32_t new_rows_address;
  uint32_t positions_address;
  uint32_t table_address;
  uint32_t table_bytes;  ///< 0 for a flat cache, in which each sequence is one page.
  uint32_t page_tiles;
  uint32_t exponent_bytes;  ///< At the start of a tile; 0 in bf16.
};

/// A unit is one column of tiles of one sequence's heads.
struct Merge {
  Heads heads;
  uint32_t input_address;
  uint32_t result_address;
};

}  // namespace layer
