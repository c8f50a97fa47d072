// Device code: the arguments of gemm's extended parts, and the order of their blocks.
#pragma once

#include "attnsim/gemm/gemm_blocks.h"
#include "attnsim/gemm/gemm_extras.h"

namespace gemm {

inline Extras load_extras() { return *reinterpret_cast<const Extras*>(get_common_arg_addr(sizeof(Shape) / 4)); }

/// As `for_each_block`, for blocks whose columns may be padded.
template <typename Action>
ATTNSIM_INLINE void for_each_block(Shape shape, const Extras& extras, const Place& place, Action action) {
  shape.columns = extras.columns;
  for_each_block(shape, place, action);
}

}  // namespace gemm
