// The host plan of gemm on Tensix.
#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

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
  if (settings.has("gemm_form")) options.form = settings.choice_as<GemmForm>("gemm_form");
  if (options.form == GemmForm::kDramSharded) options.readers_per_bank = settings.integer("readers_per_bank");
  if (options.form.value_or(GemmForm::kBlock) != GemmForm::kBlock)
    std::swap(options.sharded, options.interleaved_in_l1);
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

std::optional<Matrix> bias_from(Settings& settings, const GemmWorkload& work) {
  if (!settings.flag("bias")) return std::nullopt;
  return Matrix::random(~work.seed, 1, work.n);
}

class TensixGemm final : public TensixPlan {
 public:
  explicit TensixGemm(const TensixPlanContext& context)
      : work_(GemmWorkload::from(context.settings)),
        options_(options_from(context.settings, work_.storage)),
        bias_(bias_from(context.settings, work_)),
        gemm_(context, options_, work_.m, work_.weights, bias_) {
    program.buffers = gemm_.left_buffers(work_.activations);
    gemm_.build(program);
    if (gemm_.form() == GemmForm::kDramSharded) context.settings.disregard("weight_layout");
    if (gemm_.form() == GemmForm::kBlock && !bias_) family = "matmul_grid";
    description = fmt::format("{} x {} {} activations by {} x {} {} {} weights{}\n{}; {}, {}-bit Dst", work_.m, work_.k,
                              name_of(options_.format), work_.k, work_.n, layout_name(),
                              name_of(weight_format(work_.storage)), bias_ ? ", plus a bias" : "", gemm_.describe(),
                              name_of(options_.compute.fidelity), options_.compute.fp32_dst ? 32 : 16);
  }

  std::optional<Array> output(tensix::Chip& chip) const override { return read_result(OutputAudit(chip, false)); }

  std::optional<Check> check(tensix::Chip& chip) const override {
    Array reference = reference_product(work_.activations.stored_as(options_.format).to_array(),
                                        work_.weights.stored_as(weight_format(work_.storage)));
    const std::vector<float> bias = bias_ ? bias_->to_array().values : std::vector<float>(work_.n);
    for (std::size_t i = 0; i < reference.values.size(); ++i) reference.values[i] += bias[i % work_.n];
    return compare_matrices(read_result(OutputAudit(chip, true)), reference, tolerance());
  }

  double flops() const override { return work_.flops(); }

 private:
  const char* layout_name() const {
    if (gemm_.form() == GemmForm::kDramSharded) return "sharded";
    return work_.storage.prepacked ? "prepacked" : "plain";
  }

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
  std::optional<Matrix> bias_;
  GemmProgram gemm_;
};

}  // namespace

Kernel gemm_tensix_kernel() {
  using namespace keys;
  const KeyType tiles = integer(1, 4096);
  const std::vector<Key> own = {
      tuning("gemm_form", one_of({"stream", "block", "dram_sharded"}), "",
             "By default stream, while there are fewer rows of tiles than rows of cores"),
      tuning("readers_per_bank", integer(1, 64), "1", "In the dram_sharded form, the cores that read each bank"),
      shape("bias", flag(), "false", "Adds a seeded value to each column of the result"),
      tuning("k_block_tiles", tiles, "",
             "Tiles of k in a block, of which each operand's buffer holds two; 8, or fewer if L1 is short"),
      tuning("out_blocks", tiles, "", "Blocks that a core's share of the result is cut into, each way; as L1 needs"),
      storage("activation_format", one_of({"bf16", "bfp8_b", "bfp4_b"}), "bf16",
              "The format of the activations and the result"),
      storage("activation_memory", one_of({"dram", "l1"}), "dram",
              "Where the activations and the result lie. l1 shards them over the cores in the block form, and "
              "interleaves their tiles over all cores in the others"),
      tuning("pairs_per_barrier", tiles, "",
             "Chooses the pairs form: one reader for both operands, with this many tile pairs a barrier")};
  return {"gemm", "A matrix product: weights streamed from DRAM for few rows, blocks multicast over the grid for many",
          joined({gemm_keys(), tensix_keys("HiFi2", "false"), own}), Planner::of<TensixGemm>()};
}

}  // namespace attnsim
