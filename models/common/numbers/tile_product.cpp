// The one file built with fused multiply-add: its products are exact, so fusing changes no bit.
#include "models/common/numbers/tile_product.h"

#include "models/common/numbers/vectorised.h"

namespace attnsim {

ATTNSIM_VECTORISED
void add_exact_product(const std::array<float, kTileValues>& left, const std::array<float, kTileValues>& right,
                       std::uint32_t right_mask, std::uint32_t rows, std::array<float, kTileValues>& sum) {
  // Eight vectors of sums hide the adder's latency, and leave AVX2 enough registers for the operands.
  using Lanes = float __attribute__((vector_size(32), aligned(4), may_alias));
  using Bits = std::uint32_t __attribute__((vector_size(32), aligned(4), may_alias));
  constexpr std::size_t kRows = kProductRows;
  constexpr std::size_t kAcross = kTileSide * sizeof(float) / sizeof(Lanes);
  const auto* factors = reinterpret_cast<const Bits*>(right.data());
  for (std::size_t first = 0; first < rows; first += kRows) {
    for (std::size_t part = 0; part < kAcross; part += 2) {
      Lanes* sums = reinterpret_cast<Lanes*>(&sum[first * kTileSide]) + part;
      Lanes block[2 * kRows];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the attributes.
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 2 * kRows; ++i) block[i] = sums[i / 2 * kAcross + i % 2];
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kTileSide; ++k) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 2 * kRows; ++i)
          block[i] += left[(first + i / 2) * kTileSide + k] *
                      reinterpret_cast<Lanes>(factors[k * kAcross + part + i % 2] & right_mask);
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 2 * kRows; ++i) sums[i / 2 * kAcross + i % 2] = block[i];
    }
  }
}

}  // namespace attnsim
