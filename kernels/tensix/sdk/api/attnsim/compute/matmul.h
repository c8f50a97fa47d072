// Matrix products
#pragma once

#include "attnsim/compute/formats.h"

// The right operand goes through SrcA and the left through SrcB. Only the init call's transpose flag has an effect.
namespace ckernel {

ATTNSIM_INLINE void mm_init_short(uint32_t /*left*/ = 0, uint32_t /*right*/ = 1, uint32_t transpose = 0) {
  attnsim::set_mode(ATTNSIM_MODE_MATMUL, transpose != 0 ? ATTNSIM_OP_TRANSPOSE : 0);
}

ATTNSIM_INLINE void mm_init_short_with_dt(uint32_t left, uint32_t right, uint32_t src_a_before,
                                          uint32_t transpose = 0) {
  reconfig_data_format_srca(src_a_before, right);
  mm_init_short(left, right, transpose);
}

ATTNSIM_INLINE void mm_init(uint32_t left = 0, uint32_t right = 1, uint32_t out = tt::c_16, uint32_t transpose = 0) {
  compute_kernel_hw_startup(right, left, out);
  mm_init_short(left, right, transpose);
}

ATTNSIM_INLINE void mm_block_init(uint32_t left = 0, uint32_t right = 1, uint32_t out = tt::c_16,
                                  uint32_t transpose = 0, uint32_t /*columns*/ = 1, uint32_t /*rows*/ = 1,
                                  uint32_t /*inner*/ = 1) {
  mm_init(left, right, out, transpose);
}

ATTNSIM_INLINE void mm_block_init_short(uint32_t left = 0, uint32_t right = 1, uint32_t transpose = 0,
                                        uint32_t /*columns*/ = 1, uint32_t /*rows*/ = 1, uint32_t /*inner*/ = 1) {
  mm_init_short(left, right, transpose);
}

ATTNSIM_INLINE void mm_block_init_short_with_dt(uint32_t left, uint32_t right, uint32_t src_a_before,
                                                uint32_t transpose = 0, uint32_t /*columns*/ = 1, uint32_t /*rows*/ = 1,
                                                uint32_t /*inner*/ = 1) {
  mm_init_short_with_dt(left, right, src_a_before, transpose);
}

/// One step along the inner dimension; `inner` is the left block's row stride.
ATTNSIM_INLINE void matmul_block(uint32_t left, uint32_t right, uint32_t left_tile, uint32_t right_tile, uint32_t slot,
                                 uint32_t /*transpose*/, uint32_t columns, uint32_t rows, uint32_t inner) {
  if constexpr (attnsim::kFeedsMatrixUnit) {
    ATTNSIM_TRAP6(ATTNSIM_MATMUL, columns | rows << 8 | inner << 16, left, right, left_tile, right_tile, slot);
  }
}

ATTNSIM_INLINE void matmul_tiles(uint32_t left, uint32_t right, uint32_t left_tile, uint32_t right_tile, uint32_t slot,
                                 uint32_t transpose = 0) {
  matmul_block(left, right, left_tile, right_tile, slot, transpose, 1, 1, 1);
}

}  // namespace ckernel
