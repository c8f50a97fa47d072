// Device code: moves whole tiles, and single rows of them, between L1 and DRAM.
#pragma once

#include "attnsim/layer/layer_arguments.h"
#include "dataflow_api.h"

namespace layer {

/// A row of a tile is two lines of 16 values, a face apart.
constexpr uint32_t kLinesInFace = 16;
constexpr uint32_t first_line_of(uint32_t row) { return row / kLinesInFace * 2 * kLinesInFace + row % kLinesInFace; }

/// Into that page of the reserved part of `cb`.
inline void start_read(uint32_t address, uint32_t tile, Cb cb, uint32_t page = 0) {
  const InterleavedAddrGen<true> tiles = {address, get_tile_size(cb)};
  noc_async_read_one_packet(tiles.get_noc_addr(tile), get_write_ptr(cb) + page * tiles.page_size, tiles.page_size);
}

/// Pushes `pages`, of which the first `count` are read.
inline void fetch(uint32_t address, uint32_t first, uint32_t count, Cb cb, uint32_t pages) {
  cb_reserve_back(cb, pages);
  for (uint32_t page = 0; page < count; ++page) start_read(address, first + page, cb, page);
  noc_async_read_barrier();
  cb_push_back(cb, pages);
}

/// The caller takes a write barrier before it returns.
inline void store_front(Cb cb, uint32_t address, uint32_t tile) {
  cb_wait_front(cb, 1);
  noc_async_write_page(tile, InterleavedAddrGen<true>{address, get_tile_size(cb)}, get_read_ptr(cb));
  noc_async_writes_flushed();
  cb_pop_front(cb, 1);
}

/// From one bf16 tile to another.
inline void start_row_write(uint32_t source, uint32_t source_row, uint64_t target, uint32_t target_row) {
  constexpr uint32_t kLineBytes = 32;
  for (uint32_t face = 0; face < 2 * kLinesInFace; face += kLinesInFace) {
    noc_async_write_one_packet(source + (first_line_of(source_row) + face) * kLineBytes,
                               target + (first_line_of(target_row) + face) * kLineBytes, kLineBytes);
  }
}

}  // namespace layer
