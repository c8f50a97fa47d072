// Brings the right operand on NoC 0, from this core's shard if it has one, and stores the result in DRAM or L1.
#include "attnsim/common/interleaved_tiles.h"
#include "attnsim/gemm/gemm_blocks.h"
#include "attnsim/gemm/gemm_right.h"

namespace {

using namespace gemm;

/// Keeps two blocks in flight, each under a transaction id, so that the bank always has a request waiting.
class ShardReader {
 public:
  ShardReader(const Shape& shape, const Extras& extras, const Place& place)
      : shape_(shape),
        first_column_(place.first_column),
        tile_bytes_(get_tile_size(kRight)),
        stored_row_bytes_(extras.columns * tile_bytes_),
        channel_(extras.shard_bytes != 0 ? get_arg_val<uint32_t>(sizeof(Place) / sizeof(uint32_t)) : 0),
        ring_(get_write_ptr(kRight)),
        shard_(InterleavedAddrGen<true>{shape.right_address, extras.shard_bytes}.get_noc_addr(
            place.first_column / (extras.columns * shape.column_blocks), 0, 0)) {}

  void stream(uint32_t column) {
    const uint32_t pages = shape_.depth * shape_.columns;
    uint64_t source = shard_ + (column - first_column_) * shape_.k * tile_bytes_;
    for (uint32_t inner = 0; inner < shape_.k; inner += shape_.depth) {
      cb_reserve_back(kRight, inner == 0 ? pages : 2 * pages);
      const uint32_t earlier = slot_;
      slot_ = slot_ + 1 == kShardBufferBlocks ? 0 : slot_ + 1;
      noc_async_read_set_trid(1 + slot_, 0);
      start_rows(source, ring_ + slot_ * pages * tile_bytes_, clipped(inner, shape_.depth, shape_.k));
      source += shape_.depth * stored_row_bytes_;
      if (inner != 0) hand_on(earlier, pages);
    }
    hand_on(slot_, pages);
    noc_async_read_set_trid(0, 0);
  }

 private:
  void start_rows(uint64_t source, uint32_t target, uint32_t rows) const {
    const uint32_t row_bytes = shape_.columns * tile_bytes_;
    if (row_bytes == stored_row_bytes_) return noc_async_read(source, target, rows * row_bytes, 0, channel_);
    for (uint32_t row = 0; row < rows; ++row)
      noc_async_read(source + row * stored_row_bytes_, target + row * row_bytes, stored_row_bytes_, 0, channel_);
  }

  static void hand_on(uint32_t slot, uint32_t pages) {
    noc_async_read_barrier_with_trid(1 + slot, 0);
    cb_push_back(kRight, pages);
  }

  const Shape& shape_;
  uint32_t first_column_;
  uint32_t tile_bytes_;
  uint32_t stored_row_bytes_;
  uint32_t channel_;
  uint32_t ring_;
  uint64_t shard_;
  uint32_t slot_ = kShardBufferBlocks - 1;  ///< Of the last block that was started.
};

void store_section(const Shape& shape, const Extras& extras, uint32_t row, uint32_t column, uint32_t end_column) {
  const attnsim::InterleavedTiles out = {shape.out_address, get_tile_size(kOut), extras.out_in_l1 != 0};
  cb_wait_front(kOut, shape.dst_rows * shape.dst_columns);
  for (uint32_t down = 0; down < clipped(row, shape.dst_rows, shape.m); ++down) {
    for (uint32_t across = 0; across < clipped(column, shape.dst_columns, end_column); ++across) {
      const uint32_t source = get_read_ptr(kOut) + (down * shape.dst_columns + across) * out.page_size;
      const uint64_t target = out.get_noc_addr((row + down) * extras.out_across + column + across, 0, 1);
      noc_async_write_one_packet(source, target, out.page_size, 1);
    }
  }
  noc_async_writes_flushed(1);
  cb_pop_front(kOut, shape.dst_rows * shape.dst_columns);
}

}  // namespace

void kernel_main() {
  const Shape shape = load_shape();
  const Extras extras = load_extras();
  const Place place = load_place();
  Relay<0> relay(place.right, kRightRoom, kRightArrived);
  ShardReader shard(shape, extras, place);
  for_each_block(shape, extras, place, [&](uint32_t row, uint32_t column) {
    extras.shard_bytes != 0 ? shard.stream(column) : share_right(shape, place.right, column, relay);
    const uint32_t end_column = std::min(column + extras.columns, shape.n);
    for (uint32_t down = 0; down < shape.rows; down += shape.dst_rows) {
      for (uint32_t across = 0; across < shape.columns; across += shape.dst_columns)
        store_section(shape, extras, row + down, column + across, end_column);
    }
  });
  Relay<0>::finish();
  noc_async_write_barrier(1);
}
