#include "kernels/attention/few_row_products.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

using Four = float __attribute__((vector_size(4 * sizeof(float))));
using Eight = float __attribute__((vector_size(8 * sizeof(float))));

/// So many sums at once hide the adder's latency.
constexpr std::size_t kSumsAtOnce = 8;

template <typename Vector>
void load(Vector& vector, const float* values) {
  std::memcpy(&vector, values, sizeof vector);
}

/// Two rows of `left` share a vector, in which each has four running sums.
void multiply_pair(const float* upper, const float* lower, RowsOf<const float> cache, std::size_t first_key,
                   std::array<Eight, kSumsAtOnce>& sums) {
  for (std::size_t column = 0; column < cache.columns; column += 4) {
    std::array<Four, 3> parts;
    load(parts[0], upper + column);
    load(parts[1], lower + column);
    const Eight pair = __builtin_shufflevector(parts[0], parts[1], 0, 1, 2, 3, 4, 5, 6, 7);
#pragma GCC unroll 8
    for (std::size_t key = 0; key < kSumsAtOnce; ++key) {
      load(parts[2], cache.row(first_key + key) + column);
      sums[key] += pair * __builtin_shufflevector(parts[2], parts[2], 0, 1, 2, 3, 0, 1, 2, 3);
    }
  }
}

}  // namespace

ATTNSIM_VECTORISED
void multiply_by_transpose(RowsOf<const float> left, RowsOf<const float> cache, RowsOf<float> result) {
  for (std::size_t upper = 0; upper < left.rows; upper += 2) {
    const std::size_t lower = std::min(upper + 1, left.rows - 1);
    for (std::size_t first_key = 0; first_key < cache.rows; first_key += kSumsAtOnce) {
      std::array<Eight, kSumsAtOnce> sums{};
      multiply_pair(left.row(upper), left.row(lower), cache, first_key, sums);
#pragma GCC unroll 8
      for (std::size_t key = 0; key < kSumsAtOnce; ++key) {
        const Eight halves = sums[key] + __builtin_shufflevector(sums[key], sums[key], 2, 3, 0, 1, 6, 7, 4, 5);
        const Eight totals = halves + __builtin_shufflevector(halves, halves, 1, 0, 3, 2, 5, 4, 7, 6);
        result.row(upper)[first_key + key] = totals[0];
        result.row(lower)[first_key + key] = totals[4];
      }
    }
  }
}

ATTNSIM_VECTORISED
void multiply_and_add(RowsOf<const float> left, RowsOf<const float> cache, RowsOf<float> result) {
  constexpr std::size_t kRowsAtOnce = kSumsAtOnce / 2;
  for (std::size_t first_row = 0; first_row < left.rows; first_row += kRowsAtOnce) {
    for (std::size_t column = 0; column < cache.columns; column += kFewRowStep) {
      std::array<Eight, kSumsAtOnce> sums{};
      for (std::size_t key = 0; key < cache.rows; ++key) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kSumsAtOnce; ++i) {
          Eight values;
          load(values, cache.row(key) + column + i % 2 * 8);
          sums[i] += values * left.row(std::min(first_row + i / 2, left.rows - 1))[key];
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kSumsAtOnce; ++i) {
        if (first_row + i / 2 == left.rows) break;
        float* target = result.row(first_row + i / 2) + column + i % 2 * 8;
        Eight total;
        load(total, target);
        total += sums[i];
        std::memcpy(target, &total, sizeof total);
      }
    }
  }
}

}  // namespace attnsim
