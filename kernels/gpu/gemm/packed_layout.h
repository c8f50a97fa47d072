// Machete's order of weights: each thread finds all that it feeds to wgmma in one run. The layout is that of
// vllm-project/vllm's machete_prepacked_layout.cuh.
#pragma once

#include <cstdint>

namespace attnsim::gemm {

inline constexpr std::uint32_t kBlockN = 128;
inline constexpr std::uint32_t kTileK = 64;
inline constexpr std::uint32_t kBlockValues = kBlockN * kTileK;
/// With 16-bit activations one wgmma takes 64 rows by 16 of k, of which a thread holds 8 values.
inline constexpr std::uint32_t kStepRows = 64;
inline constexpr std::uint32_t kStepDepth = 16;
inline constexpr std::uint32_t kStepValues = 8;

/// Where a value of a thread lies in the operand of one wgmma.
constexpr std::uint32_t operand_row(std::uint32_t thread, std::uint32_t value) {
  return 16 * (thread / 32) + thread % 32 / 4 + 8 * (value / 2 % 2);
}
constexpr std::uint32_t operand_depth(std::uint32_t thread, std::uint32_t value) {
  return 2 * (thread % 4) + value % 2 + 8 * (value / 4);
}

/// Offsets count weights. Of two 4-bit weights in a byte, the first is the low nibble.
struct PackedLayout {
  bool cooperative = true;                  ///< Two warp groups share a block, each with a half of its rows.
  bool interleaved = true;                  ///< A thread's eight values lie in the order 0 2 4 6 1 3 5 7.
  std::uint32_t step_values = kStepValues;  ///< Twice as many for 8-bit activations.

  /// Of a thread's values for one wgmma, in their block.
  constexpr std::uint32_t run(std::uint32_t half, std::uint32_t thread, std::uint32_t step) const {
    return cooperative ? 32 * (thread + 128 * half) + step_values * step
                       : 64 * thread + step_values * (2 * step + half);
  }
  constexpr std::uint32_t place_in_run(std::uint32_t value) const {
    return interleaved ? value / 8 * 8 + value % 8 / 2 + 4 * (value % 2) : value;
  }
  /// In a matrix with `outputs` values of n. Blocks run along n first.
  constexpr std::uint64_t offset(std::uint32_t n, std::uint32_t k, std::uint32_t outputs) const {
    const std::uint32_t adjacent = step_values / 4;
    const std::uint32_t depth = 2 * step_values;
    const std::uint32_t thread = k % step_values / adjacent + 4 * (n % 8) + 32 * (n % kStepRows / 16);
    const std::uint32_t value = k % adjacent + adjacent * (n % 16 / 8 + 2 * (k % depth / step_values));
    const std::uint64_t block = n / kBlockN + std::uint64_t{outputs / kBlockN} * (k / kTileK);
    return block * kBlockValues + run(n % kBlockN / kStepRows, thread, k % kTileK / depth) + place_in_run(value);
  }
};

}  // namespace attnsim::gemm
