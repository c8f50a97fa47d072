// What the resident kernel finds in DRAM.
#pragma once

#include "kernels/workloads/attention/workload.h"
#include "models/common/memory/memory.h"

namespace attnsim::resident {

/// One descriptor's queries: some heads of one decode step, or some positions of one head.
struct QueryTile {
  std::uint32_t sequence;
  std::uint32_t first_head;
  std::uint32_t heads;
  std::uint32_t first_query;
  std::uint32_t queries;
  std::uint32_t first_row;  ///< In the activation tile.
  std::uint32_t keys;
  bool is_chunk;
};

/// In the order of sequence, head and query. A causal chunk that straddles two position tiles takes two.
std::vector<QueryTile> query_tiles(const Workload& work);

/// For each of `tiles` in turn: for each of its heads, that head's activation tiles.
std::shared_ptr<const Content> activations(const Workload& work, const std::vector<QueryTile>& tiles);

/// One head's keys or values, position tile by position tile. Logical page p lies at physical page `table[p]`;
/// an empty table is a contiguous cache.
std::shared_ptr<const Content> cache(const Workload& work, const Tensor& tensor, std::uint32_t sequence,
                                     std::uint32_t kv_head, const std::vector<std::uint32_t>& table);

/// The tiles that resident_layout.h lists.
std::shared_ptr<const Content> constants(float scale);

}  // namespace attnsim::resident
