// The host plan of layer on Tensix: a launch for each stage, with the activations in DRAM between them.
#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "kernels/tensix/gemm/tiled_matrix.h"
#include "kernels/tensix/layer/attention_stages.h"
#include "kernels/tensix/layer/head_padding.h"
#include "kernels/workloads/layer/layer_reference.h"

namespace attnsim {
namespace {

LayerWorkload checked_layer(const TensixPlanContext& context) {
  LayerWorkload layer = LayerWorkload::from(context.settings, context.inputs);
  if (context.settings.choice("q_memory") != "dram")
    throw NotModelled(
        "layer keeps its queries in DRAM and has values of its own; it takes neither q_memory=l1 nor v_is_k");
  const Workload& work = layer.attention;
  if (layer.storage.bits != 16 && (work.head_dim % kFaceSide != 0 || work.v_head_dim % kFaceSide != 0)) {
    throw InputError(
        "block formats share an exponent among 16 columns, so narrow weights need heads that are a multiple of 16 "
        "wide");
  }
  return layer;
}

class TensixLayer final : public TensixPlan {
 public:
  explicit TensixLayer(const TensixPlanContext& context)
      : layer_(checked_layer(context)),
        flash_(context, layer_.attention),
        attention_(layer_, flash_),
        options_{.storage = layer_.storage, .compute = compute_config(context.settings)} {
    StageList stages(context, program, flash_.program, layer_.attention.batch);
    add_attention_half(stages);
    if (layer_.has_mlp) add_mlp(stages);
    roundings_ = stages.most_roundings();
    throughput = layer_.throughput();
    description = fmt::format("{}\n{}, {}-bit Dst", layer_.describe(), name_of(options_.compute.fidelity),
                              options_.compute.fp32_dst ? 32 : 16);
  }

  std::optional<Array> output(tensix::Chip& chip) const override {
    return read_rows(OutputAudit(chip, false), hidden_, 1, layer_.model.hidden_size);
  }

  std::optional<Check> check(tensix::Chip& chip) const override {
    const OutputAudit audit(chip, true);
    const std::uint32_t width = layer_.model.hidden_size;
    const LayerValues run = {
        .queries = attention_.read_queries(audit),
        .keys = attention_.read_appended(audit, "keys"),
        .values = attention_.read_appended(audit, "values"),
        .attended = read_rows(audit, attended_, layer_.attention.heads, layer_.attention.v_head_dim),
        .projected = read_rows(audit, projected_, 1, width),
        .down = layer_.has_mlp ? read_rows(audit, down_, 1, width) : Array{},
        .output = read_rows(audit, hidden_, 1, width)};
    const auto as_stored = [format = weight_format(layer_.storage)](const Matrix& exact) {
      return format == DataFormat::kBf16 ? exact : exact.stored_as(format);
    };
    return check_layer(layer_, layer_.weights.mapped(as_stored), run, tolerances());
  }

  double flops() const override { return layer_.flops(); }

 private:
  void add_attention_half(StageList& stages) {
    using namespace layer_stage;
    const Workload& work = layer_.attention;
    const LayerWeights& weights = layer_.weights;
    const Activation input = {stages.place(tiled_buffer("input", layer_.input)), tiles_for(layer_.input.columns)};
    const Activation normed = stages.norm(kAttentionNorm, input, layer_.attention_gains, layer_.model.norm_epsilon);
    const Matrix qkv = with_padded_columns(
        {{weights.query, work.head_dim}, {weights.key, work.head_dim}, {weights.value, work.v_head_dim}});
    attended_ = attention_.add_to(stages, stages.project(kQkv, normed, qkv, options_));
    projected_ = stages.project(kOutput, attended_, with_padded_rows(weights.output, work.v_head_dim), options_);
    hidden_ = stages.residual(kAttentionResidual, input, projected_);
  }

  void add_mlp(StageList& stages) {
    using namespace layer_stage;
    const LayerWeights& weights = layer_.weights;
    const std::uint32_t width = layer_.model.mlp_size;
    const Activation normed = stages.norm(kMlpNorm, hidden_, layer_.mlp_gains, layer_.model.norm_epsilon);
    const Matrix both = with_padded_columns({{weights.gate, width}, {weights.up, width}});
    const Activation gated = stages.gate(kActivation, stages.project(kGateUp, normed, both, options_));
    down_ = stages.project(kDown, gated, weights.down, options_);
    hidden_ = stages.residual(kMlpResidual, hidden_, down_);
  }

  /// Without the padding behind each head.
  Array read_rows(const OutputAudit& audit, const Activation& from, std::uint32_t heads, std::uint32_t width) const {
    const std::uint32_t batch = layer_.attention.batch;
    Array rows = zeros(batch, std::size_t{heads} * width);
    for (std::uint64_t page = 0; page < from.buffer.pages; ++page) {
      const Tile tile = audit.read_tile(from.buffer, page);
      const std::uint32_t head = page % from.across / tiles_for(width);
      const std::uint32_t column = page % from.across % tiles_for(width) * kTileSide;
      const std::uint32_t first = page / from.across * kTileSide;
      for (std::uint32_t row = first; row < std::min(batch, first + kTileSide); ++row) {
        audit.take_row(from.buffer, page, tile, row - first,
                       row_of(rows, row).subspan(head * width + column, std::min(kTileSide, width - column)));
      }
    }
    return rows;
  }

  LayerTolerances tolerances() const {
    const DataFormat cache = layer_.attention.kv_format;
    const double blocks = cache == DataFormat::kBfp4 ? 0.35 : 0.01;
    return {.projection = product_tolerance(options_.compute.fidelity, roundings_),
            .cache = is_block_format(cache) ? blocks : 0,
            .attention = flash_.precision()};
  }

  LayerWorkload layer_;
  FlashDecode flash_;
  AttentionStages attention_;
  GemmOptions options_;
  Activation attended_;
  Activation projected_;
  Activation down_;
  Activation hidden_;
  std::uint32_t roundings_ = 1;
};

}  // namespace

Kernel layer_tensix_kernel() {
  return {"layer", "One decode step of a whole layer: norms, projections, RoPE, flash_decode and the gated MLP",
          with_default(joined({flash_decode_keys(), layer_keys()}), "fp32_dst", "true"), Planner::of<TensixLayer>()};
}

}  // namespace attnsim
