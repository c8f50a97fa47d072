// Brings the left operand, on NoC 1: from DRAM or from a team member's shard, and by multicast to the rest.
// In the pairs form it reads both operands for itself instead, with one barrier for a block of each.
#include "attnsim/gemm/gemm_feed.h"

namespace {

using namespace gemm;

void read_pairs(const Shape& shape, uint32_t row, uint32_t column) {
  for (uint32_t inner = 0; inner < shape.k; inner += shape.depth) {
    cb_reserve_back(kLeft, shape.depth);
    cb_reserve_back(kRight, shape.depth);
    start_left_reads<0>(shape, row, inner);
    start_right_reads(shape, inner, column);
    noc_async_read_barrier(0);
    cb_push_back(kLeft, shape.depth);
    cb_push_back(kRight, shape.depth);
  }
}

void share_left(const Shape& shape, const Team& team, uint32_t row, Relay<1>& relay) {
  const uint32_t pages = shape.rows * shape.depth;
  const uint32_t bytes = pages * get_tile_size(kLeft);
  for (uint32_t inner = 0, block = 0; inner < shape.k; inner += shape.depth, ++block) {
    cb_reserve_back(kLeft, pages);
    const uint32_t target = get_write_ptr(kLeft);
    if (shape.shard_blocks != 0) {
      const uint32_t owner = block / shape.shard_blocks;
      if (owner == team.position) {
        relay.send(shape.left_address + (block - owner * shape.shard_blocks) * bytes, target, bytes);
      } else {
        relay.receive(get_arg_val<uint32_t>(sizeof(Place) / sizeof(uint32_t) + owner));
      }
    } else if (team.position == 0) {
      start_left_reads<1>(shape, row, inner);
      noc_async_read_barrier(1);
      relay.send(target, target, bytes);
    } else {
      relay.receive(team.first_node);
    }
    cb_push_back(kLeft, pages);
  }
}

}  // namespace

void kernel_main() {
  const Shape shape = load_shape();
  const Place place = load_place();
  Relay<1> relay(place.left, kLeftRoom, kLeftArrived);
  for_each_block(shape, place, [&](uint32_t row, uint32_t column) {
    shape.in_pairs != 0 ? read_pairs(shape, row, column) : share_left(shape, place.left, row, relay);
  });
  Relay<1>::finish();
}
