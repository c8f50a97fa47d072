// Device code: brings blocks of an operand from DRAM to a core, and from one core to its team.
#pragma once

#include "attnsim/gemm/gemm_blocks.h"
#include "dataflow_api.h"

namespace gemm {

/// A rectangle of tiles, within a matrix `across` tiles wide.
struct Tiles {
  uint32_t row;
  uint32_t column;
  uint32_t rows;
  uint32_t columns;
  uint32_t across;
};

/// Starts a read for each tile. Rows land `stride` pages apart in the reserved part of `cb`.
template <uint8_t kNoc>
ATTNSIM_INLINE void start_tile_reads(uint32_t address, const Tiles& tiles, Cb cb, uint32_t stride) {
  const InterleavedAddrGen<true> matrix = {address, get_tile_size(cb)};
  for (uint32_t row = 0; row < tiles.rows; ++row) {
    uint32_t target = get_write_ptr(cb) + row * stride * matrix.page_size;
    const uint32_t first = (tiles.row + row) * tiles.across + tiles.column;
    for (uint32_t tile = first; tile < first + tiles.columns; ++tile, target += matrix.page_size)
      noc_async_read_one_packet(matrix.get_noc_addr(tile, 0, kNoc), target, matrix.page_size, kNoc);
  }
}

template <uint8_t kNoc>
void start_left_reads(const Shape& shape, uint32_t row, uint32_t inner) {
  const Tiles tiles = {row, inner, clipped(row, shape.rows, shape.m), clipped(inner, shape.depth, shape.k), shape.k};
  start_tile_reads<kNoc>(shape.left_address, tiles, kLeft, shape.depth);
}

inline void start_right_reads(const Shape& shape, uint32_t inner, uint32_t column) {
  const Tiles tiles = {inner, column, clipped(inner, shape.depth, shape.k), clipped(column, shape.columns, shape.n),
                       shape.n};
  if (shape.packed_columns == 0) return start_tile_reads<0>(shape.right_address, tiles, kRight, shape.columns);
  if (tiles.columns == 0) return;
  const uint32_t row_bytes = shape.columns * get_tile_size(kRight);
  const InterleavedAddrGen<true> blocks = {shape.right_address, shape.depth * row_bytes};
  const uint32_t block = inner / shape.depth * shape.packed_columns + column / shape.columns;
  noc_async_read(blocks.get_noc_addr(block, 0, 0), get_write_ptr(kRight), tiles.rows * row_bytes, 0);
}

/// The members of a team have pushed equally many blocks, so a block has one address on them all.
template <uint8_t kNoc>
class Relay {
 public:
  Relay(const Team& team, Semaphore room, Semaphore arrived)
      : members_(team.members),
        rectangle_(kNoc == 0 ? team.first_node << 2 * ATTNSIM_NOC_NODE_BITS | team.last_node
                             : team.last_node << 2 * ATTNSIM_NOC_NODE_BITS | team.first_node),
        room_(get_semaphore(room)),
        arrived_(get_semaphore(arrived)) {}

  void receive(uint32_t sender) {
    noc_semaphore_inc(attnsim_noc_address(sender, room_), 1, kNoc);
    noc_semaphore_wait_min(word_at(arrived_), ++blocks_);
  }

  /// To `target` on every member. This core's own copy is made too, unless it is the source.
  void send(uint32_t source, uint32_t target, uint32_t bytes) {
    if (members_ == 1) {
      if (source == target) return;
      noc_async_read(get_noc_addr(source), target, bytes, kNoc);
      return noc_async_read_barrier(kNoc);
    }
    rooms_awaited_ += members_ - 1;
    noc_semaphore_wait_min(word_at(room_), rooms_awaited_);
    const uint64_t targets = attnsim_noc_address(rectangle_, target);
    if (source == target) {
      noc_async_write_multicast(source, targets, bytes, members_ - 1, true, kNoc);
    } else {
      noc_async_write_multicast_loopback_src(source, targets, bytes, members_, true, kNoc);
    }
    noc_semaphore_set(word_at(arrived_), ++blocks_);
    noc_semaphore_set_multicast(arrived_, attnsim_noc_address(rectangle_, arrived_), members_ - 1, false, kNoc);
    source == target ? noc_async_writes_flushed(kNoc) : noc_async_write_barrier(kNoc);
  }

  static void finish() {
    noc_async_write_barrier(kNoc);
    noc_async_atomic_barrier(kNoc);
  }

 private:
  static volatile uint32_t* word_at(uint32_t address) { return reinterpret_cast<volatile uint32_t*>(address); }

  uint32_t members_;
  uint32_t rectangle_;
  uint32_t room_;
  uint32_t arrived_;
  uint32_t blocks_ = 0;
  uint32_t rooms_awaited_ = 0;
};

}  // namespace gemm
