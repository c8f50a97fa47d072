#include "kernels/tensix/gemm/product_stage.h"

#include <utility>

namespace attnsim {

ProductFacts add_product(const TensixPlanContext& context, GemmOptions options, tensix::Program& stage,
                         const TiledOperand& left, const TiledOperand& result, std::uint32_t m, Matrix weights,
                         std::optional<Matrix> bias) {
  // With more rows, the few cores beside the banks could not multiply as fast as they read.
  if (!options.form && m <= kTileSide) options.form = GemmForm::kDramSharded;
  options.l1_kept_bytes = stage.l1_kept_bytes;
  const GemmProgram gemm(context, options, m, std::move(weights), std::move(bias));
  gemm.build_between(stage, left, result);
  return {gemm.roundings(), gemm.describe()};
}

}  // namespace attnsim
