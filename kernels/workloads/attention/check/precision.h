// Where a kernel's arithmetic must round, and what that does to one row of its output.
#pragma once

#include <cstdint>

#include "models/common/numbers/tile.h"

namespace attnsim {

inline constexpr std::uint32_t kBf16MantissaBits = 7;

/// By default bf16 operands, weights and output, with fp32 for all else.
struct Precision {
  std::uint32_t key_bits = kBf16MantissaBits;     ///< Of the mantissas of K and V, that the multiplier takes.
  std::uint32_t query_bits = kBf16MantissaBits;   ///< The same of Q, the weights and the rescaling factors.
  std::uint32_t score_bits = 23;                  ///< Of the mantissa of a stored score.
  std::uint32_t weight_bits = kBf16MantissaBits;  ///< The same of a weight, as it is rounded for the second product.
  bool rounds_operands = false;       ///< Q or K is scaled or turned before the product, and so rounded once more.
  bool has_bf16_accumulator = false;  ///< A product is rounded after every 32 terms.
  /// The most times that a running sum is rounded to bf16 on its way to the output. With 0 the running sums and their
  /// factors are fp32.
  std::uint32_t sum_roundings = 0;
  std::uint32_t block_keys = 0;  ///< Keys from one such rounding to the next.
  DataFormat output = DataFormat::kBf16;
};

/// All but `key_error` are in the output's units.
struct RowRounding {
  double size = 0;        ///< The row's length, or what it would be if its values had not happened to cancel.
  double error = 0;       ///< The expected length of its error.
  double peak = 0;        ///< The deviation of the largest single cause of that error, which chance can multiply.
  double key_weight = 0;  ///< Of a typical key.
  double key_error = 0;   ///< The relative error of one key's share of the output.
  double pair_noise = 0;  ///< What is left in a tally column whose keys cancel in pairs.
  double run_noise = 0;   ///< The same where they cancel across the edges of tiles.
};

}  // namespace attnsim
