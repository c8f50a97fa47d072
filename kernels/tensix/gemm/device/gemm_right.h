// Device code: brings the blocks of the right operand to a team, on NoC 0.
#pragma once

#include "attnsim/gemm/gemm_feed.h"

namespace gemm {

inline void share_right(const Shape& shape, const Team& team, uint32_t column, Relay<0>& relay) {
  const uint32_t pages = shape.depth * shape.columns;
  for (uint32_t inner = 0; inner < shape.k; inner += shape.depth) {
    cb_reserve_back(kRight, pages);
    if (team.position == 0) {
      start_right_reads(shape, inner, column);
      noc_async_read_barrier(0);
      relay.send(get_write_ptr(kRight), get_write_ptr(kRight), pages * get_tile_size(kRight));
    } else {
      relay.receive(team.first_node);
    }
    cb_push_back(kRight, pages);
  }
}

}  // namespace gemm
