// An attention problem in global memory, as a kernel sees it. The tensors are dense.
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
  Global page_table;  ///< A row for each sequence. Sequences may share pages.

  // A kernel meets other than the usual values of these only if it has declared that it can. See Features.
  float score_scale = 0;  ///< Of the product of a query and a key: usually 1 / sqrt(head_dim).
  float soft_cap = 0;     ///< Unless it is 0, a scaled score s becomes soft_cap x tanh(s / soft_cap).
  bool has_sinks = false;
  Global sinks;             ///< A float for each head: a logit that joins the softmax as it is, and has no value.
  std::uint32_t chunk = 0;  ///< Unless it is 0, a query sees only its own chunk of so many positions.
  bool v_is_k = false;      ///< `value` is `key`: the values are the first columns of its rows.
  Element element = Element::kBf16;  ///< Of `query`, `key` and `value`, which have no scales. `output` is bf16.
  /// Within a layer, `query` and `output` have no padding, and this has each sequence's first token.
  std::vector<std::uint32_t> first_token;

  std::uint32_t group() const { return heads / kv_heads; }
  bool is_local() const { return window != 0 || chunk != 0; }
  /// The elements from one row of `value` to the next.
  std::uint32_t value_pitch() const { return v_is_k ? head_dim : v_head_dim; }
  /// That the cache holds of one token of one head.
  std::uint32_t token_bytes() const { return (head_dim + (v_is_k ? 0 : v_head_dim)) * bytes_of(element); }
  /// The tokens that `query` and `output` have room for in a sequence.
  std::uint32_t query_slots(std::uint32_t sequence) const { return first_token.empty() ? longest_q : q_len[sequence]; }
  std::int64_t query_rows() const { return query_row(batch - 1, query_slots(batch - 1), 0); }
  /// The number of a row of `query` or `output`.
  std::int64_t query_row(std::int64_t sequence, std::int64_t token, std::int64_t head) const {
    return ((first_token.empty() ? sequence * longest_q : first_token[sequence]) + token) * heads + head;
  }
  /// The number of a row of `key` or `value`.
  std::int64_t cache_row(std::int64_t page, std::int64_t position, std::int64_t kv_head) const {
    return (page * page_size + position % page_size) * kv_heads + kv_head;
  }
  /// The first position that a query sees, and one past the last.
  std::pair<std::int64_t, std::int64_t> visible(std::uint32_t sequence, std::int64_t token) const {
    const std::int64_t own_end = std::int64_t{kv_len[sequence]} - q_len[sequence] + token + 1;
    std::int64_t first = std::max<std::int64_t>(window == 0 ? 0 : own_end - window, left_pad);
    if (chunk != 0) first += (own_end - 1 - first) / chunk * chunk;
    return {first, causal ? own_end : kv_len[sequence]};
  }
};

}  // namespace attnsim::gpu
