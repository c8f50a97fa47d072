// Built with fused multiply-add: the products are exact, so fusing changes no bit.
#include "models/common/numbers/math/bf16_product.h"

#include <array>
#include <cstring>
#include <vector>

#include "base/arithmetic.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/vectorised.h"

namespace attnsim {
namespace {

constexpr std::size_t kLanes = 8;
constexpr std::size_t kRowsAtOnce = 4;
using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
using LaneBits = std::uint32_t __attribute__((vector_size(kLanes * sizeof(float))));

/// Sixteen values. A shift and a mask part the even from the odd, which is cheaper than widening them in order.
struct EvenAndOdd {
  Lanes even;
  Lanes odd;

  void load_bf16(const std::uint8_t* bytes) {
    LaneBits bits;
    std::memcpy(&bits, bytes, sizeof bits);
    even = reinterpret_cast<Lanes>(bits << 16);
    odd = reinterpret_cast<Lanes>(bits & 0xFFFF0000U);
  }
};

/// With zero rows added up to a multiple of kRowsAtOnce. `parted` orders each sixteen as EvenAndOdd does.
const float* rounded_left(std::span<const float> left, std::size_t depth, bool parted) {
  static thread_local std::vector<float> rounded;
  rounded.assign(round_up(left.size(), kRowsAtOnce * depth), 0);
  float* out = rounded.data();
  for (std::size_t first = 0; first < left.size(); first += 2 * kLanes) {
    for (std::size_t i = 0; i < kLanes; ++i) {
      out[first + i] = from_bf16(bf16_nearest_even(left[first + (parted ? 2 * i : i)]));
      out[first + kLanes + i] = from_bf16(bf16_nearest_even(left[first + (parted ? 2 * i + 1 : kLanes + i)]));
    }
  }
  return out;
}

}  // namespace

ATTNSIM_VECTORISED
void add_product(std::span<const float> left, const Bf16Matrix& right, std::span<float> sum) {
  const std::size_t depth = right.rows;
  const std::size_t rows = left.size() / depth;
  const float* factors = rounded_left(left, depth, false);
  for (std::size_t first = 0; first < rows; first += kRowsAtOnce) {
    for (std::size_t column = 0; column < right.columns; column += 2 * kLanes) {
      std::array<EvenAndOdd, kRowsAtOnce> sums{};
      for (std::size_t k = 0; k < depth; ++k) {
        EvenAndOdd values;
        values.load_bf16(right.bytes + k * right.pitch + 2 * column);
#pragma GCC unroll 4
        for (std::size_t row = 0; row < kRowsAtOnce; ++row) {
          sums[row].even += factors[(first + row) * depth + k] * values.even;
          sums[row].odd += factors[(first + row) * depth + k] * values.odd;
        }
      }
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kRowsAtOnce; ++row) {
        if (first + row >= rows) break;
        float* out = &sum[(first + row) * right.columns + column];
        for (std::size_t i = 0; i < kLanes; ++i) {
          out[2 * i] += sums[row].even[i];
          out[2 * i + 1] += sums[row].odd[i];
        }
      }
    }
  }
}

ATTNSIM_VECTORISED
void add_product_with_transpose(std::span<const float> left, const Bf16Matrix& right, std::span<float> sum) {
  const std::size_t depth = right.columns;
  const std::size_t rows = left.size() / depth;
  const float* factors = rounded_left(left, depth, true);
  for (std::size_t first = 0; first < rows; first += kRowsAtOnce) {
    for (std::size_t column = 0; column < right.rows; column += 2) {
      std::array<Lanes, 2 * kRowsAtOnce> sums{};
      for (std::size_t k = 0; k < depth; k += 2 * kLanes) {
        std::array<EvenAndOdd, 2> values;
        values[0].load_bf16(right.bytes + column * right.pitch + 2 * k);
        values[1].load_bf16(right.bytes + (column + 1) * right.pitch + 2 * k);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sums.size(); ++i) {
          Lanes even;
          Lanes odd;
          std::memcpy(&even, &factors[(first + i / 2) * depth + k], sizeof even);
          std::memcpy(&odd, &factors[(first + i / 2) * depth + k + kLanes], sizeof odd);
          sums[i] += even * values[i % 2].even;
          sums[i] += odd * values[i % 2].odd;
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < sums.size(); ++i) {
        if (first + i / 2 >= rows) break;
        const Lanes& s = sums[i];
        sum[(first + i / 2) * right.rows + column + i % 2] +=
            ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
      }
    }
  }
}

}  // namespace attnsim
