#pragma once

#include "models/common/numbers/tile.h"

namespace attnsim {

inline constexpr std::uint32_t kProductRows = 4;

/// sum += left x right for the first `rows` rows, rounded up to a multiple of kProductRows, adding the terms of each
/// value in order. The operands must be short enough (tf32) for their products to be exact. Of the bits of `right`,
/// only those in `right_mask` count.
void add_exact_product(const std::array<float, kTileValues>& left, const std::array<float, kTileValues>& right,
                       std::uint32_t right_mask, std::uint32_t rows, std::array<float, kTileValues>& sum);

}  // namespace attnsim
