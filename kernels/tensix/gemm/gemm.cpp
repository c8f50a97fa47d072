// The host plan of gemm on Tensix.
#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "kernels/tensix/common/output_audit.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/gemm/gemm_program.h"
#include "kernels/tensix/gemm/tiled_matrix.h"

namespace attnsim {
namespace {

GemmOptions options_from(Settings& settings, const WeightStorage& storage) {
  GemmOptions options = {.depth = settings.integer_or("k_block_tiles", 0),
                         .splits = settings.integer_or("out_blocks", 0),
                         .sharded = settings.choice("activation_memory") == "l1",
                         .format = format_named(settings.choice("activation_format"), "activation_format"),
                         .storage = storage,
                         .compute = compute_config(settings),
                         .takes_own_parts = true};
  if (settings.has("gemm_form"))
    options.form = settings.choice("gemm_form") == "stream" ? GemmForm::kStream : GemmForm::kBlock;
  if (!settings.has("pairs_per_barrier")) return options;
  if (options.form || options.depth != 0 || options.splits != 0 || options.sharded) {
    throw InputError(
        "pairs_per_barrier",
        "pairs_per_barrier is a form of its own, without gemm_form, k_block_tiles, out_blocks or activation_memory=l1");
  }
  options.form = GemmForm::kPairs;
  options.depth = settings.integer("pairs_per_barrier");
  return options;
}

class TensixGemm final : public TensixPlan {
 public:
  explicit TensixGemm(const TensixPlanContext& context)
      : work_(GemmWorkload::from(context.settings)),
        options_(options_from(context.settings, work_.storage)),
        gemm_(context, options_, work_.m, work_.weights) {
    program.buffers = gemm_.left_buffers(work_.activations);
    gemm_.build(program);
    if (gemm_.form() == GemmForm::kBlock) family = "matmul_grid";
    description =
        fmt::format("{} x {} {} activations by {} x {} {} {} weights\n{}; {}, {}-bit Dst", work_.m, work_.k,
                    name_of(options_.format), work_.k, work_.n, work_.storage.prepacked ? "prepacked" : "plain",
                    name_of(weight_format(work_.storage)), gemm_.describe(), name_of(options_.compute.fidelity),
                    options_.compute.fp32_dst ? 32 : 16);
  }

  std::optional<Array> output(tensix::Chip& chip) const override { return read_result(OutputAudit(chip, false)); }

  std::optional<Check> check(tensix::Chip& chip) const override {
    const Array reference = reference_product(work_.activations.stored_as(options_.format).to_array(),
                                              work_.weights.stored_as(weight_format(work_.storage)));
    return compare_matrices(read_result(OutputAudit(chip, true)), reference, tolerance());
  }

  double flops() const override { return work_.flops(); }

 private:
  Array read_result(const OutputAudit& audit) const {
    Array result = zeros(work_.m, work_.n);
    for (std::uint32_t down = 0; down < tiles_for(work_.m); ++down) {
      for (std::uint32_t across = 0; across < tiles_for(work_.n); ++across) {
        const auto [buffer, page] = gemm_.locate_result(program, down, across);
        const Tile tile = audit.read_tile(buffer, page, {options_.format});
        const std::uint32_t columns = std::min(kTileSide, work_.n - across * kTileSide);
        for (std::uint32_t row = down * kTileSide; row < std::min(work_.m, (down + 1) * kTileSide); ++row)
          audit.take_row(buffer, page, tile, row % kTileSide, row_of(result, row).subspan(across * kTileSide, columns));
      }
    }
    return result;
  }

  double tolerance() const {
    constexpr double kBfp4Result = 0.3;
    const double sums = product_tolerance(options_.compute.fidelity, gemm_.roundings());
    if (options_.format == DataFormat::kBfp4) return sums + kBfp4Result;
    return options_.format == DataFormat::kBfp8 ? sums + 0.01 : sums;
  }

  GemmWorkload work_;
  GemmOptions options_;
  GemmProgram gemm_;
};

}  // namespace

Kernel gemm_tensix_kernel() {
  using namespace keys;
  const KeyType tiles = integer(1, 4096);
  const std::vector<Key> own = {
      tuning("gemm_form", one_of({"stream", "block"}), "",
             "By default stream, while there are fewer rows of tiles than rows of cores"),
      tuning("k_block_tiles", tiles, "",
             "Tiles of k in a block, of which each operand's buffer holds two; 8, or fewer if L1 is short"),
      tuning("out_blocks", tiles, "", "Blocks that a core's share of the result is cut into, each way; as L1 needs"),
      storage("activation_format", one_of({"bf16", "bfp8_b", "bfp4_b"}), "bf16",
              "The format of the activations and the result"),
      storage("activation_memory", one_of({"dram", "l1"}), "dram",
              "Where the activations and the result lie. l1 shards them over the cores, in the block form"),
      tuning("pairs_per_barrier", tiles, "",
             "Chooses the pairs form: one reader for both operands, with this many tile pairs a barrier")};
  return {"gemm", "A matrix product: weights streamed from DRAM for few rows, blocks multicast over the grid for many",
          joined({gemm_keys(), tensix_keys("HiFi2", "false"), own}), Planner::of<TensixGemm>()};
}

}  // namespace attnsim
