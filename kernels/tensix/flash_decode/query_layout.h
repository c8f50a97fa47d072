// Where flash_decode keeps each query among its rows of tiles. The output has the same layout.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/tensix/common/device/head_layout.h"
#include "kernels/workloads/attention/workload.h"

namespace attnsim {

/// The queries of one KV head are consecutive rows, token by token: a group of `q_len` times as many heads.
class QueryLayout {
 public:
  struct Place {
    std::uint32_t tile_row;
    std::uint32_t row;  ///< Within those tiles.
  };
  struct Query {
    std::uint32_t sequence;
    std::uint32_t head;
    std::uint32_t token;
  };

  /// Throws InputError if there are too many queries.
  explicit QueryLayout(const Workload& work);

  flash::HeadLayout of_sequence(std::uint32_t sequence) const { return {group_ * q_len_[sequence], kv_heads_}; }
  std::uint32_t tile_rows() const { return starts_.back(); }
  Place place_of(Query query) const;
  /// Nothing for a row of padding.
  std::optional<Query> query_at(Place place) const;

 private:
  std::uint32_t group_;
  std::uint32_t kv_heads_;
  std::vector<std::uint32_t> q_len_;
  std::vector<std::uint32_t> starts_ = {0};  ///< Each sequence's first row of tiles, and then the end.
};

}  // namespace attnsim
