// A product as one launch, between operands that already have their places.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kernels/tensix/gemm/gemm_program.h"

namespace attnsim {

struct ProductFacts {
  std::uint32_t roundings = 1;  ///< The most times that a sum is rounded to bf16.
  std::string description;
};

/// Adds the buffers "weights" and "bias", the circular buffers and the kernels to `stage`, and assigns its addresses.
/// `stage` must list the buffers of `left` and `result`. `weights` are [k, n] and `bias` is [1, n]. Without a `form`,
/// one row of tiles takes kDramSharded. Throws InputError.
ProductFacts add_product(const TensixPlanContext& context, GemmOptions options, tensix::Program& stage,
                         const TiledOperand& left, const TiledOperand& result, std::uint32_t m, Matrix weights,
                         std::optional<Matrix> bias = std::nullopt);

}  // namespace attnsim
