// Later names of inits, copies and transposition
#pragma once

#include "attnsim/compute/copy.h"
#include "attnsim/compute/elementwise.h"
#include "attnsim/compute/matmul.h"

namespace ckernel {

enum class SrcOrder : uint8_t { Regular, Reverse };

template <SrcOrder kOrder, bool... kOptions>
ATTNSIM_INLINE void compute_kernel_hw_startup(uint32_t first, uint32_t second, uint32_t out) {
  constexpr bool kSwaps = kOrder == SrcOrder::Reverse;
  compute_kernel_hw_startup(kSwaps ? second : first, kSwaps ? first : second, out);
}

ATTNSIM_INLINE void matmul_init(uint32_t left, uint32_t right, uint32_t transpose = 0) {
  mm_init_short(left, right, transpose);
}

ATTNSIM_INLINE void matmul_block_init(uint32_t left, uint32_t right, uint32_t transpose = 0, uint32_t columns = 1,
                                      uint32_t rows = 1, uint32_t inner = 1) {
  mm_block_init_short(left, right, transpose, columns, rows, inner);
}

ATTNSIM_INLINE void copy_init(uint32_t /*cb*/, uint32_t swap_faces = 0, uint32_t within_faces = 0) {
  // A whole transposition swaps the faces too, and a second swap undoes that.
  const bool swaps = (swap_faces != 0) != (within_faces != 0);
  attnsim::set_mode(ATTNSIM_MODE_COPY,
                    (within_faces != 0 ? ATTNSIM_OP_TRANSPOSE : 0) | (swaps ? ATTNSIM_OP_SWAP_FACES : 0));
}

ATTNSIM_INLINE void copy_block(uint32_t cb, uint32_t first_tile, uint32_t first_slot, uint32_t tiles) {
  copy_block_matmul_partials(cb, first_tile, first_slot, tiles);
}

ATTNSIM_INLINE void transpose_init(uint32_t cb) { transpose_wh_init_short(cb); }

ATTNSIM_INLINE void transpose_tile(uint32_t cb, uint32_t tile, uint32_t slot) { transpose_wh_tile(cb, tile, slot); }

ATTNSIM_INLINE void add_init(uint32_t a, uint32_t b, bool accumulate = false) { add_tiles_init(a, b, accumulate); }

ATTNSIM_INLINE void add_bcast_rows_init(uint32_t a, uint32_t b) { add_bcast_rows_init_short(a, b); }

ATTNSIM_INLINE void add_bcast_cols_init(uint32_t a, uint32_t b) { add_bcast_cols_init_short(a, b); }

ATTNSIM_INLINE void add_bcast_scalar_init(uint32_t a, uint32_t b) { add_bcast_scalar_init_short(a, b); }

ATTNSIM_INLINE void sub_init(uint32_t a, uint32_t b, bool accumulate = false) { sub_tiles_init(a, b, accumulate); }

ATTNSIM_INLINE void sub_bcast_rows_init(uint32_t a, uint32_t b) { sub_bcast_rows_init_short(a, b); }

ATTNSIM_INLINE void sub_bcast_cols_init(uint32_t a, uint32_t b) { sub_bcast_cols_init_short(a, b); }

ATTNSIM_INLINE void sub_bcast_scalar_init(uint32_t a, uint32_t b) { sub_tiles_bcast_scalar_init_short(a, b); }

ATTNSIM_INLINE void mul_init(uint32_t a, uint32_t b, bool accumulate = true) { mul_tiles_init(a, b, accumulate); }

ATTNSIM_INLINE void mul_bcast_rows_init(uint32_t a, uint32_t b) { mul_bcast_rows_init_short(a, b); }

ATTNSIM_INLINE void mul_bcast_cols_init(uint32_t a, uint32_t b) { mul_bcast_cols_init_short(a, b); }

ATTNSIM_INLINE void mul_bcast_scalar_init(uint32_t a, uint32_t b) { mul_tiles_bcast_scalar_init_short(a, b); }

}  // namespace ckernel
