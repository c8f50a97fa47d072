// Built with fused multiply-add: the products are exact, so fusing changes no bit.
#include "models/common/numbers/math/tile_product.h"

#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

template <std::size_t kVectorBytes, std::size_t kRows>
void add_in_vectors(const float* left, const float* right, std::uint32_t right_mask, std::uint32_t rows, float* sum) {
  // NOLINTBEGIN(modernize-use-using, modernize-use-auto, modernize-avoid-c-arrays): an alias or a template would lose
  // the attributes.
  typedef float Lanes __attribute__((vector_size(kVectorBytes), aligned(4), may_alias));
  typedef std::uint32_t Bits __attribute__((vector_size(kVectorBytes), aligned(4), may_alias));
  const Bits* factors = reinterpret_cast<const Bits*>(right);
  // Eight vectors of sums hide the adder's latency and fit AVX2's registers; AVX-512 has room for sixteen.
  Lanes block[2 * kRows];
  // NOLINTEND(modernize-use-using, modernize-use-auto, modernize-avoid-c-arrays)
  constexpr std::size_t kAcross = kTileSide * sizeof(float) / kVectorBytes;

  for (std::size_t first = 0; first < rows; first += kRows) {
    for (std::size_t part = 0; part < kAcross; part += 2) {
      Lanes* sums = reinterpret_cast<Lanes*>(&sum[first * kTileSide]) + part;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 2 * kRows; ++i) block[i] = sums[i / 2 * kAcross + i % 2];
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kTileSide; ++k) {
#pragma GCC unroll 16
        for (std::size_t i = 0; i < 2 * kRows; ++i)
          block[i] += left[(first + i / 2) * kTileSide + k] *
                      reinterpret_cast<Lanes>(factors[k * kAcross + part + i % 2] & right_mask);
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 2 * kRows; ++i) sums[i / 2 * kAcross + i % 2] = block[i];
    }
  }
}

}  // namespace

ATTNSIM_VECTORISED
void add_exact_product(const std::array<float, kTileValues>& left, const std::array<float, kTileValues>& right,
                       std::uint32_t right_mask, std::uint32_t rows, std::array<float, kTileValues>& sum) {
  if (has_wide_vectors() && rows % (2 * kProductRows) == 0)
    return add_in_vectors<64, 2 * kProductRows>(left.data(), right.data(), right_mask, rows, sum.data());
  if (has_wide_vectors())
    return add_in_vectors<64, kProductRows>(left.data(), right.data(), right_mask, rows, sum.data());
  add_in_vectors<32, kProductRows>(left.data(), right.data(), right_mask, rows, sum.data());
}

}  // namespace attnsim
