// Newer names of inits and transposition
#pragma once

#include "attnsim/compute/copy.h"
#include "attnsim/compute/elementwise.h"
#include "attnsim/compute/matmul.h"

namespace attnsim {

template <bool... kOptions>
inline constexpr bool kFalseIfCalled = false;

}  // namespace attnsim

// All are templates, so that a kernel's own helper of the same name is preferred and not ambiguous.
namespace ckernel {

enum class SrcOrder : uint8_t { Regular, Reverse };

template <SrcOrder kOrder, bool... kOptions>
ATTNSIM_INLINE void compute_kernel_hw_startup(uint32_t first, uint32_t second, uint32_t out) {
  constexpr bool kSwaps = kOrder == SrcOrder::Reverse;
  compute_kernel_hw_startup(kSwaps ? second : first, kSwaps ? first : second, out);
}

template <bool... kOptions>
ATTNSIM_INLINE void matmul_init(uint32_t left, uint32_t right, uint32_t transpose = 0) {
  mm_init_short(left, right, transpose);
}

template <bool... kOptions>
ATTNSIM_INLINE void matmul_block_init(uint32_t left, uint32_t right, uint32_t transpose = 0, uint32_t columns = 1,
                                      uint32_t rows = 1, uint32_t inner = 1) {
  mm_block_init_short(left, right, transpose, columns, rows, inner);
}

template <bool... kOptions>
ATTNSIM_INLINE void copy_init(uint32_t cb, uint32_t swap_faces = 0) {
  copy_tile_to_dst_init_short(cb, swap_faces);
}

template <bool... kOptions>
ATTNSIM_INLINE void copy_init(uint32_t /*cb*/, uint32_t /*swap_faces*/, uint32_t /*within_faces*/) {
  ATTNSIM_MODELLED_IF(attnsim::kFalseIfCalled<kOptions...>, "copy_init with transpose_within_16x16_face");
}

template <bool... kOptions>
ATTNSIM_INLINE void transpose_init(uint32_t cb) {
  transpose_wh_init_short(cb);
}

template <bool... kOptions>
ATTNSIM_INLINE void transpose_tile(uint32_t cb, uint32_t tile, uint32_t slot) {
  transpose_wh_tile(cb, tile, slot);
}

template <bool... kOptions>
ATTNSIM_INLINE void add_init(uint32_t a, uint32_t b, bool accumulate = false) {
  add_tiles_init(a, b, accumulate);
}

template <bool... kOptions>
ATTNSIM_INLINE void add_bcast_rows_init(uint32_t a, uint32_t b) {
  add_bcast_rows_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void add_bcast_cols_init(uint32_t a, uint32_t b) {
  add_bcast_cols_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void add_bcast_scalar_init(uint32_t a, uint32_t b) {
  add_bcast_scalar_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void sub_init(uint32_t a, uint32_t b, bool accumulate = false) {
  sub_tiles_init(a, b, accumulate);
}

template <bool... kOptions>
ATTNSIM_INLINE void sub_bcast_rows_init(uint32_t a, uint32_t b) {
  sub_bcast_rows_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void sub_bcast_cols_init(uint32_t a, uint32_t b) {
  sub_bcast_cols_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void sub_bcast_scalar_init(uint32_t a, uint32_t b) {
  sub_tiles_bcast_scalar_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void mul_init(uint32_t a, uint32_t b, bool accumulate = true) {
  mul_tiles_init(a, b, accumulate);
}

template <bool... kOptions>
ATTNSIM_INLINE void mul_bcast_rows_init(uint32_t a, uint32_t b) {
  mul_bcast_rows_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void mul_bcast_cols_init(uint32_t a, uint32_t b) {
  mul_bcast_cols_init_short(a, b);
}

template <bool... kOptions>
ATTNSIM_INLINE void mul_bcast_scalar_init(uint32_t a, uint32_t b) {
  mul_tiles_bcast_scalar_init_short(a, b);
}

}  // namespace ckernel
