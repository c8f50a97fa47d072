// An attention problem in global memory, as a kernel sees it. The tensors are dense bf16.
#pragma once

#include <algorithm>

#include "models/gpu/tile/api/types.h"

namespace attnsim::gpu {

/// Queries and outputs are [batch][longest_q][heads][dim], and the caches [page][page_size][kv_heads][dim].
struct Attention {
  std::uint32_t batch = 0;
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  std::uint32_t head_dim = 0;
  std::uint32_t v_head_dim = 0;
  std::vector<std::uint32_t> q_len;  ///< For each sequence. Its queries are its last positions.
  std::vector<std::uint32_t> kv_len;
  std::uint32_t longest_q = 0;
  bool causal = true;
  std::uint32_t window = 0;
  std::uint32_t left_pad = 0;
  bool paged = false;  ///< If not, sequence i is page i.
  std::uint32_t page_size = 0;
  Global query;
  Global key;
  Global value;
  Global output;
  Global page_table;  ///< A row for each sequence.

  std::uint32_t group() const { return heads / kv_heads; }
  /// The number of a row of `query` or `output`.
  std::int64_t query_row(std::int64_t sequence, std::int64_t token, std::int64_t head) const {
    return (sequence * longest_q + token) * heads + head;
  }
  /// The number of a row of `key` or `value`.
  std::int64_t cache_row(std::int64_t page, std::int64_t position, std::int64_t kv_head) const {
    return (page * page_size + position % page_size) * kv_heads + kv_head;
  }
  /// The first position that a query sees, and one past the last.
  std::pair<std::int64_t, std::int64_t> visible(std::uint32_t sequence, std::int64_t token) const {
    const std::int64_t own_end = std::int64_t{kv_len[sequence]} - q_len[sequence] + token + 1;
    return {std::max<std::int64_t>(window == 0 ? 0 : own_end - window, left_pad), causal ? own_end : kv_len[sequence]};
  }
};

}  // namespace attnsim::gpu
