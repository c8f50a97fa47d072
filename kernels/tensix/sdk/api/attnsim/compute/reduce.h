// Reductions
#pragma once

#include "attnsim/compute/formats.h"

#ifdef REDUCE_OP
#define ATTNSIM_DEFAULT_POOL = REDUCE_OP
#else
#define ATTNSIM_DEFAULT_POOL
#endif
#ifdef REDUCE_DIM
#define ATTNSIM_DEFAULT_AXIS = REDUCE_DIM
#else
#define ATTNSIM_DEFAULT_AXIS
#endif

namespace ckernel {

/// An average is a sum whose scaler does the dividing.
enum PoolType : uint8_t { SUM, AVG, MAX };
enum ReduceDim : uint8_t { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };

}  // namespace ckernel

namespace attnsim {

ATTNSIM_INLINE constexpr uint32_t reduce_flags(PoolType pool, ReduceDim axis) {
  return (pool == PoolType::MAX ? ATTNSIM_OP_MAX : ATTNSIM_OP_ADD) | axis << ATTNSIM_OP_AXIS_SHIFT;
}

ATTNSIM_INLINE void begin_reduction(PoolType pool, ReduceDim axis) {
  set_mode(ATTNSIM_MODE_REDUCE, reduce_flags(pool, axis));
  set_packer(ATTNSIM_PACKER_REDUCE_MASK, axis + 1);
}

ATTNSIM_INLINE void reduce(uint32_t op_flags, uint32_t in, uint32_t scaler, uint32_t tile, uint32_t scaler_tile,
                           uint32_t slot) {
  if constexpr (kFeedsMatrixUnit) ATTNSIM_TRAP6(ATTNSIM_REDUCE, op_flags, in, scaler, tile, scaler_tile, slot);
}

}  // namespace attnsim

namespace ckernel {

template <PoolType kPool ATTNSIM_DEFAULT_POOL, ReduceDim kAxis ATTNSIM_DEFAULT_AXIS, bool kFp32 = false>
ATTNSIM_INLINE void reduce_init(uint32_t /*in*/, uint32_t /*scaler*/, uint32_t /*out*/) {
  attnsim::begin_reduction(kPool, kAxis);
}

/// The older form, which also sets the formats.
template <bool kAtStart, PoolType kPool ATTNSIM_DEFAULT_POOL, ReduceDim kAxis ATTNSIM_DEFAULT_AXIS>
ATTNSIM_INLINE void reduce_init(uint32_t in, uint32_t scaler, uint32_t out = tt::c_16) {
  compute_kernel_hw_startup(in, scaler, out);
  attnsim::begin_reduction(kPool, kAxis);
}

template <bool kAtStart, PoolType kPool ATTNSIM_DEFAULT_POOL, ReduceDim kAxis ATTNSIM_DEFAULT_AXIS, typename... Buffers>
ATTNSIM_INLINE void reduce_init_delta(Buffers... /*buffers*/) {
  attnsim::begin_reduction(kPool, kAxis);
}

template <PoolType kPool ATTNSIM_DEFAULT_POOL, ReduceDim kAxis ATTNSIM_DEFAULT_AXIS, bool kFp32 = false>
ATTNSIM_INLINE void reduce_tile(uint32_t in, uint32_t scaler, uint32_t tile, uint32_t scaler_tile, uint32_t slot) {
  attnsim::reduce(attnsim::reduce_flags(kPool, kAxis), in, scaler, tile, scaler_tile, slot);
}

template <bool kFp32 = false>
ATTNSIM_INLINE void reduce_uninit(uint32_t /*in*/ = 0) {
  attnsim::set_packer(ATTNSIM_PACKER_REDUCE_MASK, 0);
}

template <ReduceDim kAxis = REDUCE_ROW>
ATTNSIM_INLINE void reduce_revert_delta(uint32_t /*out*/ = tt::c_16) {
  reduce_uninit();
}

template <uint32_t kTiles>
ATTNSIM_INLINE void reduce_block_max_row_init() {
  attnsim::begin_reduction(MAX, REDUCE_ROW);
}

template <uint32_t kTiles>
ATTNSIM_INLINE void reduce_block_max_row(uint32_t in, uint32_t scaler, uint32_t first_tile, uint32_t slot) {
  constexpr uint32_t kFlags = attnsim::reduce_flags(MAX, REDUCE_ROW) | ATTNSIM_OP_BLOCK;
  for (uint32_t i = 0; i < kTiles; ++i) attnsim::reduce(kFlags, in, scaler, first_tile + i, 0, slot);
}

template <bool kFp32 = false>
ATTNSIM_INLINE void reduce_block_max_row_uninit(uint32_t in = 0) {
  reduce_uninit(in);
}

}  // namespace ckernel
