// Element-wise operations and broadcasts
#pragma once

#include "attnsim/compute/formats.h"

namespace ckernel {

enum EltwiseBinaryType : uint8_t {
  ELWADD = ATTNSIM_OP_ADD,
  ELWSUB = ATTNSIM_OP_SUBTRACT,
  ELWMUL = ATTNSIM_OP_MULTIPLY
};
enum BroadcastType : uint8_t { NONE, COL, ROW, SCALAR };

}  // namespace ckernel

namespace attnsim {

ATTNSIM_INLINE constexpr uint32_t binary_flags(EltwiseBinaryType op, BroadcastType broadcast, bool accumulate = false) {
  return op | broadcast << ATTNSIM_OP_AXIS_SHIFT | (accumulate ? ATTNSIM_OP_ACCUMULATE : 0);
}

}  // namespace attnsim

namespace ckernel {

/// Sets up the formats and the unpacker. The math thread gets its mode from the operation's own init call.
ATTNSIM_INLINE void binary_op_init_common(uint32_t a, uint32_t b, uint32_t out = tt::c_16) {
  compute_kernel_hw_startup(a, b, out);
  if constexpr (attnsim::kOnUnpack) attnsim::elementwise_init(0);
}

template <EltwiseBinaryType kOp, BroadcastType kBroadcast>
ATTNSIM_INLINE void init_bcast(uint32_t a, uint32_t b, uint32_t out = tt::c_16) {
  compute_kernel_hw_startup(a, b, out);
  attnsim::elementwise_init(attnsim::binary_flags(kOp, kBroadcast));
}

template <EltwiseBinaryType kOp, BroadcastType kBroadcast>
ATTNSIM_INLINE void any_tiles_bcast(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  attnsim::elementwise(attnsim::binary_flags(kOp, kBroadcast), a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void add_tiles_init(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1, bool accumulate = false) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWADD, NONE, accumulate));
}
ATTNSIM_INLINE void add_tiles(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWADD, NONE>(a, b, a_tile, b_tile, slot);
}
template <BroadcastType kBroadcast>
ATTNSIM_INLINE void add_tiles_bcast(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWADD, kBroadcast>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void add_bcast_rows_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWADD, ROW));
}
ATTNSIM_INLINE void add_tiles_bcast_rows(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWADD, ROW>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void add_bcast_cols_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWADD, COL));
}
ATTNSIM_INLINE void add_tiles_bcast_cols(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWADD, COL>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void add_bcast_scalar_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWADD, SCALAR));
}
ATTNSIM_INLINE void add_tiles_bcast_scalar(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWADD, SCALAR>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void sub_tiles_init(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1, bool accumulate = false) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWSUB, NONE, accumulate));
}
ATTNSIM_INLINE void sub_tiles(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWSUB, NONE>(a, b, a_tile, b_tile, slot);
}
template <BroadcastType kBroadcast>
ATTNSIM_INLINE void sub_tiles_bcast(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWSUB, kBroadcast>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void sub_bcast_rows_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWSUB, ROW));
}
ATTNSIM_INLINE void sub_tiles_bcast_rows(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWSUB, ROW>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void sub_bcast_cols_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWSUB, COL));
}
ATTNSIM_INLINE void sub_tiles_bcast_cols(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWSUB, COL>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void sub_tiles_bcast_scalar_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWSUB, SCALAR));
}
ATTNSIM_INLINE void sub_tiles_bcast_scalar(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWSUB, SCALAR>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void mul_tiles_init(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1, bool accumulate = false) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWMUL, NONE, accumulate));
}
ATTNSIM_INLINE void mul_tiles(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWMUL, NONE>(a, b, a_tile, b_tile, slot);
}
template <BroadcastType kBroadcast>
ATTNSIM_INLINE void mul_tiles_bcast(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWMUL, kBroadcast>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void mul_bcast_rows_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWMUL, ROW));
}
ATTNSIM_INLINE void mul_tiles_bcast_rows(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWMUL, ROW>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void mul_bcast_cols_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWMUL, COL));
}
ATTNSIM_INLINE void mul_tiles_bcast_cols(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWMUL, COL>(a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void mul_tiles_bcast_scalar_init_short(uint32_t /*a*/ = 0, uint32_t /*b*/ = 1) {
  attnsim::elementwise_init(attnsim::binary_flags(ELWMUL, SCALAR));
}
ATTNSIM_INLINE void mul_tiles_bcast_scalar(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t slot) {
  any_tiles_bcast<ELWMUL, SCALAR>(a, b, a_tile, b_tile, slot);
}

}  // namespace ckernel
