// The reference's products for a few queries. Eigen would use only the vectors that every host has; these use the
// host's own, and sum in one order on all of them.
#pragma once

#include <cstddef>

namespace attnsim {

/// Row by row, `pitch` values apart.
template <typename Value>
struct RowsOf {
  Value* first;
  std::size_t rows;
  std::size_t columns;
  std::size_t pitch;

  Value* row(std::size_t index) const { return first + index * pitch; }
};

/// Both sides of `cache` must be multiples of this.
inline constexpr std::size_t kFewRowStep = 16;

/// result = left * transpose(cache)
void multiply_by_transpose(RowsOf<const float> left, RowsOf<const float> cache, RowsOf<float> result);
/// result += left * cache
void multiply_and_add(RowsOf<const float> left, RowsOf<const float> cache, RowsOf<float> result);

}  // namespace attnsim
