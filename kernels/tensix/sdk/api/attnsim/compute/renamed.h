// Later names of inits, copies and transposition
#pragma once

#include <type_traits>

#include "attnsim/compute/copy.h"
#include "attnsim/compute/elementwise.h"
#include "attnsim/compute/matmul.h"

namespace attnsim {

/// A parameter that takes a conversion, so that its function loses to any other overload. Earlier kernels have helpers
/// of their own with the names below, and must go on calling those.
template <typename Value>
struct Converted {
  template <typename Given, typename = std::enable_if_t<std::is_convertible_v<Given, Value>>>
  ATTNSIM_INLINE constexpr Converted(Given given) : value(given) {}
  ATTNSIM_INLINE constexpr operator Value() const { return value; }

  Value value;
};
using Number = Converted<uint32_t>;
using Flag = Converted<bool>;

}  // namespace attnsim

namespace ckernel {

enum class SrcOrder : uint8_t { Regular, Reverse };

template <SrcOrder kOrder, bool... kOptions>
ATTNSIM_INLINE void compute_kernel_hw_startup(uint32_t first, uint32_t second, uint32_t out) {
  constexpr bool kSwaps = kOrder == SrcOrder::Reverse;
  compute_kernel_hw_startup(kSwaps ? second : first, kSwaps ? first : second, out);
}

ATTNSIM_INLINE void matmul_init(attnsim::Number left, attnsim::Number right, attnsim::Number transpose = 0) {
  mm_init_short(left, right, transpose);
}

ATTNSIM_INLINE void matmul_block_init(attnsim::Number left, attnsim::Number right, attnsim::Number transpose = 0,
                                      attnsim::Number columns = 1, attnsim::Number rows = 1,
                                      attnsim::Number inner = 1) {
  mm_block_init_short(left, right, transpose, columns, rows, inner);
}

ATTNSIM_INLINE void copy_init(attnsim::Number /*cb*/, attnsim::Number swap_faces = 0,
                              attnsim::Number within_faces = 0) {
  // A whole transposition swaps the faces too, and a second swap undoes that.
  const bool swaps = (swap_faces != 0) != (within_faces != 0);
  attnsim::set_mode(ATTNSIM_MODE_COPY,
                    (within_faces != 0 ? ATTNSIM_OP_TRANSPOSE : 0) | (swaps ? ATTNSIM_OP_SWAP_FACES : 0));
}

ATTNSIM_INLINE void copy_block(attnsim::Number cb, attnsim::Number first_tile, attnsim::Number first_slot,
                               attnsim::Number tiles) {
  copy_block_matmul_partials(cb, first_tile, first_slot, tiles);
}

ATTNSIM_INLINE void transpose_init(attnsim::Number cb) { transpose_wh_init_short(cb); }

ATTNSIM_INLINE void transpose_tile(attnsim::Number cb, attnsim::Number tile, attnsim::Number slot) {
  transpose_wh_tile(cb, tile, slot);
}

ATTNSIM_INLINE void add_init(attnsim::Number a, attnsim::Number b, attnsim::Flag accumulate = false) {
  add_tiles_init(a, b, accumulate);
}

ATTNSIM_INLINE void add_bcast_rows_init(attnsim::Number a, attnsim::Number b) { add_bcast_rows_init_short(a, b); }

ATTNSIM_INLINE void add_bcast_cols_init(attnsim::Number a, attnsim::Number b) { add_bcast_cols_init_short(a, b); }

ATTNSIM_INLINE void add_bcast_scalar_init(attnsim::Number a, attnsim::Number b) { add_bcast_scalar_init_short(a, b); }

ATTNSIM_INLINE void sub_init(attnsim::Number a, attnsim::Number b, attnsim::Flag accumulate = false) {
  sub_tiles_init(a, b, accumulate);
}

ATTNSIM_INLINE void sub_bcast_rows_init(attnsim::Number a, attnsim::Number b) { sub_bcast_rows_init_short(a, b); }

ATTNSIM_INLINE void sub_bcast_cols_init(attnsim::Number a, attnsim::Number b) { sub_bcast_cols_init_short(a, b); }

ATTNSIM_INLINE void sub_bcast_scalar_init(attnsim::Number a, attnsim::Number b) {
  sub_tiles_bcast_scalar_init_short(a, b);
}

ATTNSIM_INLINE void mul_init(attnsim::Number a, attnsim::Number b, attnsim::Flag accumulate = true) {
  mul_tiles_init(a, b, accumulate);
}

ATTNSIM_INLINE void mul_bcast_rows_init(attnsim::Number a, attnsim::Number b) { mul_bcast_rows_init_short(a, b); }

ATTNSIM_INLINE void mul_bcast_cols_init(attnsim::Number a, attnsim::Number b) { mul_bcast_cols_init_short(a, b); }

ATTNSIM_INLINE void mul_bcast_scalar_init(attnsim::Number a, attnsim::Number b) {
  mul_tiles_bcast_scalar_init_short(a, b);
}

}  // namespace ckernel
