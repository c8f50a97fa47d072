// The one file built with fused multiply-add: its products are exact, so fusing changes no bit.
#include "models/common/numbers/tile_product.h"

#include "models/common/numbers/vectorised.h"

namespace attnsim {

ATTNSIM_VECTORISED
void add_exact_product(const std::array<float, kTileValues>& left, const std::array<float, kTileValues>& right,
                       std::uint32_t rows, std::array<float, kTileValues>& sum) {
  // Enough rows at once to hide the adder's latency while their sums stay in registers.
  constexpr std::uint32_t kRows = 4;
  for (std::uint32_t first = 0; first < rows; first += kRows) {
    std::array<float, kRows * kTileSide> block;
    for (std::uint32_t i = 0; i < block.size(); ++i) block[i] = sum[first * kTileSide + i];
    for (std::size_t k = 0; k < kTileSide; ++k) {
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kRows; ++row) {
        const float factor = left[(first + row) * kTileSide + k];
        for (std::size_t i = 0; i < kTileSide; ++i) block[row * kTileSide + i] += factor * right[k * kTileSide + i];
      }
    }
    for (std::uint32_t i = 0; i < block.size(); ++i) sum[first * kTileSide + i] = block[i];
  }
}

}  // namespace attnsim
