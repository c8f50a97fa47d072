// Copying and transposing tiles into Dst
#pragma once

#include "attnsim/compute/formats.h"

namespace ckernel {

ATTNSIM_INLINE void copy_tile_to_dst_init_short(uint32_t /*cb*/ = 0, uint32_t transpose = 0) {
  attnsim::set_mode(ATTNSIM_MODE_COPY, transpose != 0 ? ATTNSIM_OP_SWAP_FACES : 0);
}

ATTNSIM_INLINE void copy_tile_to_dst_init_short_with_dt(uint32_t before, uint32_t cb, uint32_t transpose = 0) {
  reconfig_data_format_srca(before, cb);
  copy_tile_to_dst_init_short(cb, transpose);
}

ATTNSIM_INLINE void copy_tile_init(uint32_t cb = 0) { copy_tile_to_dst_init_short(cb); }

ATTNSIM_INLINE void unary_op_init_common(uint32_t in, uint32_t out = tt::c_16) {
  compute_kernel_hw_startup(in, out);
  copy_tile_init(in);
}

ATTNSIM_INLINE void init_sfpu(uint32_t in, uint32_t out = tt::c_16) { unary_op_init_common(in, out); }

ATTNSIM_INLINE void copy_tile(uint32_t cb, uint32_t tile, uint32_t slot) {
  if constexpr (attnsim::kFeedsMatrixUnit) ATTNSIM_TRAP4(ATTNSIM_COPY, 0, cb, tile, slot);
}

ATTNSIM_INLINE void copy_block_matmul_partials(uint32_t cb, uint32_t first_tile, uint32_t first_slot, uint32_t tiles) {
  for (uint32_t i = 0; i < tiles; ++i) copy_tile(cb, first_tile + i, first_slot + i);
}

ATTNSIM_INLINE void transpose_wh_init_short(uint32_t /*cb*/) {
  attnsim::set_mode(ATTNSIM_MODE_COPY, ATTNSIM_OP_TRANSPOSE | ATTNSIM_OP_NO_COPY);
}

ATTNSIM_INLINE void transpose_wh_init(uint32_t in, uint32_t out = tt::c_16) {
  compute_kernel_hw_startup(in, out);
  transpose_wh_init_short(in);
}

ATTNSIM_INLINE void transpose_wh_tile(uint32_t cb, uint32_t tile, uint32_t slot) {
  if constexpr (attnsim::kFeedsMatrixUnit) ATTNSIM_TRAP4(ATTNSIM_COPY, ATTNSIM_OP_TRANSPOSE, cb, tile, slot);
}

}  // namespace ckernel
