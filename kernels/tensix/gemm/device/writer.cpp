// Brings the right operand on NoC 0, from DRAM or by multicast, and stores each block of the result.
#include "attnsim/gemm/gemm_right.h"

namespace {

using namespace gemm;

void store_section(const Shape& shape, uint32_t row, uint32_t column) {
  const InterleavedAddrGen<true> out = {shape.out_address, get_tile_size(kOut)};
  cb_wait_front(kOut, shape.dst_rows * shape.dst_columns);
  for (uint32_t down = 0; down < clipped(row, shape.dst_rows, shape.m); ++down) {
    for (uint32_t across = 0; across < clipped(column, shape.dst_columns, shape.n); ++across) {
      const uint32_t source = get_read_ptr(kOut) + (down * shape.dst_columns + across) * out.page_size;
      noc_async_write_page((row + down) * shape.n + column + across, out, source, 0, 0, 1);
    }
  }
  noc_async_writes_flushed(1);
  cb_pop_front(kOut, shape.dst_rows * shape.dst_columns);
}

}  // namespace

void kernel_main() {
  const Shape shape = load_shape();
  const Place place = load_place();
  Relay<0> relay(place.right, kRightRoom, kRightArrived);
  for_each_block(shape, place, [&](uint32_t row, uint32_t column) {
    if (shape.in_pairs == 0) share_right(shape, place.right, column, relay);
    if (shape.shard_blocks != 0) return;
    for (uint32_t down = 0; down < shape.rows; down += shape.dst_rows) {
      for (uint32_t across = 0; across < shape.columns; across += shape.dst_columns)
        store_section(shape, row + down, column + across);
    }
  });
  Relay<0>::finish();
  noc_async_write_barrier(1);
}
