#pragma once

#include "models/common/numbers/tile.h"

namespace attnsim {

/// sum += left x right for at least the first `rows` rows, adding the terms of each value in order.
/// The operands must be short enough (tf32) for their products to be exact.
void add_exact_product(const std::array<float, kTileValues>& left, const std::array<float, kTileValues>& right,
                       std::uint32_t rows, std::array<float, kTileValues>& sum);

}  // namespace attnsim
