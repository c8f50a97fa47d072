// Products of any size with a bf16 matrix as memory holds it, summed in an order that is the same on every host.
#pragma once

#include <cstdint>
#include <span>

namespace attnsim {

struct Bf16Matrix {
  const std::uint8_t* bytes;
  std::uint32_t pitch;  ///< Bytes from one row to the next.
  std::uint32_t rows;
  std::uint32_t columns;  ///< A multiple of 16.
};

/// sum += left * right. `left` is rounded to bf16 first. Both spans are row-major.
void add_product(std::span<const float> left, const Bf16Matrix& right, std::span<float> sum);
/// sum += left * transpose(right), where `right` has an even number of rows.
void add_product_with_transpose(std::span<const float> left, const Bf16Matrix& right, std::span<float> sum);

}  // namespace attnsim
