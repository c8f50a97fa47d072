// Device code: gemm's arguments, and the order of its blocks.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/gemm/gemm_layout.h"

namespace gemm {

inline Shape load_shape() { return *reinterpret_cast<const Shape*>(get_common_arg_addr(0)); }
inline Place load_place() { return *reinterpret_cast<const Place*>(get_arg_addr(0)); }

/// How many of `count` tiles from `first` on lie before `end`. The rest of a block is computed on, but never stored.
inline uint32_t clipped(uint32_t first, uint32_t count, uint32_t end) {
  return first < end ? std::min(count, end - first) : 0;
}

/// Calls `action(row, column)` with the first tile of each of this core's blocks of the result.
template <typename Action>
ATTNSIM_INLINE void for_each_block(const Shape& shape, const Place& place, Action action) {
  for (uint32_t down = 0; down < shape.row_blocks; ++down) {
    for (uint32_t across = 0; across < shape.column_blocks; ++across)
      action(place.first_row + down * shape.rows, place.first_column + across * shape.columns);
  }
}

inline Extras load_extras() { return *reinterpret_cast<const Extras*>(get_common_arg_addr(sizeof(Shape) / 4)); }

/// As `for_each_block`, for blocks whose columns may be padded.
template <typename Action>
ATTNSIM_INLINE void for_each_block(Shape shape, const Extras& extras, const Place& place, Action action) {
  shape.columns = extras.columns;
  for_each_block(shape, place, action);
}

}  // namespace gemm
