// Reading a buffer's words from a compute kernel
#pragma once

#include "attnsim/circular_buffers.h"

namespace attnsim {

enum Trisc : uint32_t { kUnpackThread, kMathThread, kPackThread };
inline constexpr uint32_t kPointerUnitBytes = 16;

/// Gives all three threads the value that unpack passes, and orders them after its waits.
ATTNSIM_INLINE uint32_t from_unpack(uint32_t value) {
  if constexpr (kOnUnpack) {
    ATTNSIM_TRAP2(ATTNSIM_MAILBOX_WRITE, kMathThread, value);
    ATTNSIM_TRAP2(ATTNSIM_MAILBOX_WRITE, kPackThread, value);
    return value;
  } else {
    return ATTNSIM_ASK1(ATTNSIM_MAILBOX_READ, kUnpackThread);
  }
}

/// The address of a tile at the buffer's front. It is valid only on the unpack thread, which alone moves the read
/// pointer.
ATTNSIM_INLINE uint32_t front_address(uint32_t cb, uint32_t tile) {
  const LocalCBInterface& buffer = get_local_cb_interface(cb);
  return (buffer.fifo_rd_ptr + tile * buffer.fifo_page_size) * kPointerUnitBytes;
}

}  // namespace attnsim

namespace ckernel {

ATTNSIM_INLINE uint32_t get_tile_address(uint32_t cb, uint32_t tile) {
  return attnsim::from_unpack(attnsim::front_address(cb, tile));
}

ATTNSIM_INLINE uint32_t read_tile_value(uint32_t cb, uint32_t tile, uint32_t word) {
  if constexpr (!attnsim::kOnUnpack) return attnsim::from_unpack(0);
  return attnsim::from_unpack(reinterpret_cast<const volatile uint32_t*>(attnsim::front_address(cb, tile))[word]);
}

/// Sets the pointer at `result` to one unit before the tile, where tiles once had a header.
ATTNSIM_INLINE void cb_get_tile(uint32_t cb, uint32_t tile, volatile void* result) {
  *static_cast<volatile uint32_t*>(result) = get_tile_address(cb, tile) - attnsim::kPointerUnitBytes;
}

/// Makes the unpack thread wait until the other threads have finished reading, so that it cannot pop the tile early.
ATTNSIM_INLINE void cb_release_tile(uint32_t /*cb*/) {
  if constexpr (attnsim::kOnUnpack) {
    ATTNSIM_ASK1(ATTNSIM_MAILBOX_READ, attnsim::kMathThread);
    ATTNSIM_ASK1(ATTNSIM_MAILBOX_READ, attnsim::kPackThread);
  } else {
    ATTNSIM_TRAP2(ATTNSIM_MAILBOX_WRITE, attnsim::kUnpackThread, 0);
  }
}

}  // namespace ckernel
