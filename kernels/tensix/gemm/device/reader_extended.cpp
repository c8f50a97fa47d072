// Brings the bias and the left operand, on NoC 1. The first of a team reads the operand from DRAM or L1, and multicasts
// it to the rest.
#include "attnsim/common/interleaved_tiles.h"
#include "attnsim/gemm/gemm_blocks.h"
#include "attnsim/gemm/gemm_feed.h"

namespace {

using namespace gemm;

constexpr uint8_t kNoc = 1;

/// Rows land `stride` pages apart in the reserved part of `cb`.
void read_tiles(const attnsim::InterleavedTiles& matrix, const Tiles& tiles, Cb cb, uint32_t stride) {
  for (uint32_t row = 0; row < tiles.rows; ++row) {
    uint32_t target = get_write_ptr(cb) + row * stride * matrix.page_size;
    const uint32_t first = (tiles.row + row) * tiles.across + tiles.column;
    for (uint32_t tile = first; tile < first + tiles.columns; ++tile, target += matrix.page_size)
      noc_async_read_one_packet(matrix.get_noc_addr(tile, 0, kNoc), target, matrix.page_size, kNoc);
  }
  noc_async_read_barrier(kNoc);
}

void read_bias(const Shape& shape, const Extras& extras, uint32_t column) {
  cb_reserve_back(kBias, shape.columns);
  read_tiles({extras.bias_address, get_tile_size(kBias), false},
             {0, column, 1, clipped(column, extras.columns, shape.n), shape.n}, kBias, 0);
  cb_push_back(kBias, shape.columns);
}

void share_left(const Shape& shape, const Extras& extras, const Team& team, uint32_t row, Relay<kNoc>& relay) {
  const attnsim::InterleavedTiles left = {shape.left_address, get_tile_size(kLeft), extras.left_in_l1 != 0};
  const uint32_t pages = shape.rows * shape.depth;
  for (uint32_t inner = 0; inner < shape.k; inner += shape.depth) {
    cb_reserve_back(kLeft, pages);
    if (team.position == 0) {
      const Tiles tiles = {row, inner, clipped(row, shape.rows, shape.m), clipped(inner, shape.depth, shape.k),
                           extras.left_across};
      read_tiles(left, tiles, kLeft, shape.depth);
      relay.send(get_write_ptr(kLeft), get_write_ptr(kLeft), pages * left.page_size);
    } else {
      relay.receive(team.first_node);
    }
    cb_push_back(kLeft, pages);
  }
}

}  // namespace

void kernel_main() {
  const Shape shape = load_shape();
  const Extras extras = load_extras();
  const Place place = load_place();
  Relay<kNoc> relay(place.left, kLeftRoom, kLeftArrived);
  for_each_block(shape, extras, place, [&](uint32_t row, uint32_t column) {
    if (extras.bias_address != 0) read_bias(shape, extras, column);
    share_left(shape, extras, place.left, row, relay);
  });
  Relay<kNoc>::finish();
}
