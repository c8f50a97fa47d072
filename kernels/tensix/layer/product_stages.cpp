#include "kernels/tensix/layer/product_stages.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/tensix/gemm/product_stage.h"
#include "kernels/tensix/layer/head_padding.h"

namespace attnsim {
namespace {

struct PaddedWeights {
  Matrix weights;
  std::optional<Matrix> bias;
};

/// The parts side by side, padded as the input's and the results' heads are. A part without a bias gets zeros.
PaddedWeights padded_weights(const std::vector<ops::Projection>& parts, const TiledActivation& input,
                             const std::vector<TiledActivation>& results) {
  std::vector<HeadColumns> weights;
  std::vector<HeadColumns> biases;
  bool has_bias = false;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const ops::Activation& result = results[part].shape;
    weights.push_back({parts[part].weights, result.width});
    biases.push_back({parts[part].bias.value_or(Matrix::of(zeros(1, result.columns()))), result.width});
    has_bias |= parts[part].bias.has_value();
  }
  return {with_padded_rows(with_padded_columns(std::move(weights)), input.shape.width),
          has_bias ? std::optional(with_padded_columns(std::move(biases))) : std::nullopt};
}

void check_block_columns(DataFormat format, const std::vector<TiledActivation>& results) {
  for (const TiledActivation& result : results) {
    if (!is_block_format(format) || result.shape.heads == 1 || result.shape.width % kFaceSide == 0) continue;
    throw InputError(
        fmt::format("block formats share an exponent among 16 columns, so narrow weights need heads that are a "
                    "multiple of 16 wide, "
                    "not {}",
                    result.shape.width));
  }
}

TiledOperand operand_of(const TiledActivation& activation) {
  return {activation.buffer.address, activation.across, !activation.buffer.in_dram()};
}

/// Giving `weight_layout`, which only interleaved weights have, asks for those.
bool wants_sharded_weights(Settings& settings) {
  if (!settings.has("weight_memory")) return !settings.is_given("weight_layout");
  return settings.choice("weight_memory") == "dram_sharded";
}

}  // namespace

ProductStages::ProductStages(StageList& stages)
    : stages_(stages),
      fp32_dst_(stages.context().settings.flag("fp32_dst")),
      shards_weights_(wants_sharded_weights(stages.context().settings)) {
  Settings& settings = stages.context().settings;
  if (settings.is_given("fidelity")) fidelity_ = fidelity_named(settings.text("fidelity"), "fidelity");
}

/// As in tt-metal's models. One pass of the matrix engine already covers all the bits of a bfp4_b weight.
tensix::ComputeConfig ProductStages::config_for(DataFormat weights) const {
  return {.fidelity = fidelity_.value_or(weights == DataFormat::kBfp4 ? Fidelity::kLoFi : Fidelity::kHiFi2),
          .fp32_dst = fp32_dst_};
}

void ProductStages::add(const std::string& name, const ops::Product& product, const TiledActivation& input,
                        const std::vector<TiledActivation>& results) {
  const DataFormat format = weight_format(product.storage);
  check_block_columns(format, results);
  formats_.insert(format);
  PaddedWeights padded = padded_weights(product.parts, input, results);
  tensix::Program stage = stages_.begin(name, {input.buffer}, {results.front().buffer});
  const std::size_t placed = stage.buffers.size();
  GemmOptions options = {.storage = product.storage, .compute = config_for(format)};
  if (input.tile_rows() == 1) options.form = shards_weights_ ? GemmForm::kDramSharded : GemmForm::kStream;
  if (options.form == GemmForm::kDramSharded) {
    options.readers_per_bank = stages_.context().settings.integer("readers_per_bank");
    has_sharded_weights_ = true;
  }
  const ProductFacts facts =
      add_product(stages_.context(), options, stage, operand_of(input), operand_of(results.front()), input.shape.rows,
                  std::move(padded.weights), std::move(padded.bias));
  for (tensix::Buffer& buffer : std::span(stage.buffers).subspan(placed)) buffer.name = name + "." + buffer.name;
  most_roundings_ = std::max(most_roundings_, facts.roundings);
  stages_.add(std::move(stage));
}

void ProductStages::add_groups(const std::string& name, const GroupedOperands& operands) {
  if (!operands.compute.fp32_dst)
    most_roundings_ = std::max(most_roundings_, tiles_for(operands.groups.front().weights.rows) + 1);
  add_grouped_product(stages_, name, operands);
}

void ProductStages::add(const std::string& name, const ops::GroupedProduct& product, const ExpertRows& experts,
                        const TiledActivation& input, const std::vector<TiledActivation>& results) {
  const DataFormat format = weight_format(product.storage);
  check_block_columns(format, results);
  formats_.insert(format);
  GroupedOperands operands = {input, results.front(), {}, format, config_for(format)};
  for (const ExpertRows::Run& run : experts.runs) {
    std::vector<ops::Projection> parts;
    for (const ops::ExpertProjection& part : product.parts) {
      parts.push_back(
          {part.weights(run.expert), part.bias ? std::optional(part.bias(run.expert)) : std::nullopt, part.result});
    }
    PaddedWeights padded = padded_weights(parts, input, results);
    operands.groups.push_back({std::move(padded.weights), std::move(padded.bias), run.first_row, run.rows});
  }
  add_groups(name, operands);
}

void ProductStages::add(const std::string& name, const ops::HeadProduct& product, const TiledActivation& input,
                        const TiledActivation& result, bool is_exact) {
  GroupedOperands operands = {input, result, {}, DataFormat::kBf16, config_for(DataFormat::kBf16)};
  if (is_exact) operands.compute = {.fidelity = Fidelity::kHiFi4, .fp32_dst = true};
  for (std::uint32_t head = 0; head < input.shape.heads; ++head) {
    operands.groups.push_back({product.weights(head), std::nullopt, 0, input.tile_rows() * kTileSide,
                               head * input.head_tiles(), head * result.head_tiles()});
  }
  add_groups(name, operands);
}

double ProductStages::tolerance(const WeightStorage& storage) const {
  return product_tolerance(config_for(weight_format(storage)).fidelity, most_roundings_);
}

std::string ProductStages::describe() const {
  std::vector<std::string> formats;
  formats.reserve(formats_.size());
  for (const DataFormat format : formats_)
    formats.push_back(fmt::format("{} for {}", name_of(config_for(format).fidelity), name_of(format)));
  return fmt::format("{}, {}-bit Dst; {} weights", fmt::join(formats, " and "), fp32_dst_ ? 32 : 16,
                     has_sharded_weights_ ? "DRAM-sharded" : "interleaved");
}

}  // namespace attnsim
