#include "kernels/workloads/layer/layer_workload.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "models/common/numbers/bfloat.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kMaxWidth = 1U << 20;

std::uint32_t width_from(Settings& settings, std::string_view key, const ModelShape& model, std::uint32_t models_own) {
  const std::uint32_t width = settings.integer_or(key, models_own);
  if (width == 0) throw InputError(fmt::format("{0} does not give {1}; set {1}=N", model.name, key));
  if (width > kMaxWidth) throw InputError(fmt::format("{} of {} is above the limit of {}", key, model.name, kMaxWidth));
  return width;
}

/// Near 1, as trained gains are.
Matrix random_gains(std::uint64_t stream, std::uint32_t width) {
  Array gains = Matrix::random(stream, 1, width, 0.125).to_array();
  for (float& gain : gains.values) gain = from_bf16(bf16_nearest_even(1 + gain));
  return Matrix::of(std::move(gains));
}

/// Refuses a model whose layer has more than is simulated. What bears on attention alone is left to `Workload`, which
/// knows the lengths, but is named here too so that the list is whole.
ModelShape model_of_layer(Settings& settings, Inputs& inputs) {
  ModelShape model = model_named(settings.text("model"), inputs);
  std::vector<ModelPart> parts = {ModelPart::kWeights, ModelPart::kLayer};
  if (settings.flag("mlp")) parts.push_back(ModelPart::kMlp);
  if (!model.unsettled(parts, settings, UINT32_MAX).empty()) parts.push_back(ModelPart::kAttention);
  refuse_features(model.name, model.unsettled(parts, settings, UINT32_MAX));
  return model;
}

/// What the simulated layer lacks of the model's: details, and features that the keys have replaced or left out.
std::vector<ModelFeature> missing_features(const LayerWorkload& layer) {
  std::vector<ModelFeature> missing = layer.model.features;
  std::erase_if(missing, [&](const ModelFeature& feature) {
    return feature.part == ModelPart::kWeights || layer.attention.longest_kv() <= feature.beyond_keys;
  });
  return missing;
}

void check_decode_step(Settings& settings, const Workload& work) {
  if (work.longest_q() != 1 || settings.has("query"))
    throw InputError("layer is one decode step that makes its own queries; give neither q_len nor query");
  if (work.head_dim % 2 != 0)
    throw InputError(fmt::format("RoPE turns pairs of columns, so head_dim must be even, not {}", work.head_dim));
}

}  // namespace

LayerWeights LayerWeights::mapped(const std::function<Matrix(const Matrix&)>& change) const {
  return {change(query), change(key), change(value), change(output), change(gate), change(up), change(down)};
}

LayerWorkload LayerWorkload::from(Settings& settings, Inputs& inputs) {
  LayerWorkload layer = {.model = model_of_layer(settings, inputs),
                         .attention = Workload::from(settings, inputs, attention_defaults()),
                         .has_mlp = settings.flag("mlp"),
                         .storage = WeightStorage::from(settings)};
  const Workload& work = layer.attention;
  check_decode_step(settings, work);
  const std::uint32_t hidden = width_from(settings, "hidden_size", layer.model, layer.model.hidden_size);
  if (!layer.has_mlp && layer.model.mlp_size == 0) layer.model.mlp_size = hidden;
  const std::uint32_t mlp = width_from(settings, "mlp_size", layer.model, layer.model.mlp_size);
  if (hidden != layer.model.hidden_size || mlp != layer.model.mlp_size) layer.attention.model.clear();
  layer.model.hidden_size = hidden;
  layer.model.mlp_size = mlp;

  const auto stream = [&](std::uint64_t index) { return ~(16 * work.seed + index); };
  layer.input = Matrix::random(stream(0), work.batch, hidden);
  layer.attention_gains = random_gains(stream(1), hidden);
  layer.mlp_gains = random_gains(stream(2), hidden);
  layer.weights = {.query = Matrix::weights(stream(3), hidden, work.heads * work.head_dim),
                   .key = Matrix::weights(stream(4), hidden, work.kv_heads * work.head_dim),
                   .value = Matrix::weights(stream(5), hidden, work.kv_heads * work.v_head_dim),
                   .output = Matrix::weights(stream(6), work.heads * work.v_head_dim, hidden),
                   .gate = Matrix::weights(stream(7), hidden, mlp),
                   .up = Matrix::weights(stream(8), hidden, mlp),
                   .down = Matrix::weights(stream(9), mlp, hidden)};
  return layer;
}

double LayerWorkload::rope_angle(std::uint32_t sequence, std::uint32_t pair) const {
  return (attention.kv_len[sequence] - 1) * std::pow(model.rope_theta, -2.0 * pair / attention.head_dim);
}

double LayerWorkload::flops() const {
  const auto size = [](const Matrix& matrix) { return static_cast<double>(matrix.rows) * matrix.columns; };
  double all = size(weights.query) + size(weights.key) + size(weights.value) + size(weights.output);
  if (has_mlp) all += size(weights.gate) + size(weights.up) + size(weights.down);
  return 2 * all * attention.batch + attention.flops();
}

Throughput LayerWorkload::throughput() const {
  Throughput throughput = {.tokens = attention.batch, .layers = model.layers};
  for (const ModelFeature& feature : missing_features(*this)) {
    throughput.unmodelled.push_back(feature.name);
    if (feature.part != ModelPart::kDetail) throughput.layers = 0;
  }
  if (!has_mlp) throughput.left_out.emplace_back("the MLP");
  const std::string size = fmt::format(" ({} x {} weights)", model.hidden_size, model.vocabulary);
  throughput.left_out.insert(
      throughput.left_out.end(),
      {"the embedding", "the last norm and the output head" + (model.vocabulary != 0 ? size : ""), "sampling",
       "the host", "whether all layers fit in one chip's memory"});
  return throughput;
}

std::string LayerWorkload::describe() const {
  std::string text = fmt::format("{}\nhidden size {}, {}", attention.describe(), model.hidden_size,
                                 has_mlp ? fmt::format("MLP {}", model.mlp_size) : "no MLP");
  text += fmt::format(", {} {}-bit weights", storage.prepacked ? "prepacked" : "plain", storage.bits);
  if (const std::vector<std::string> names = throughput().unmodelled; !names.empty())
    text += fmt::format("\nnot modelled: {}", fmt::join(names, "; "));
  return text;
}

std::vector<Key> layer_keys() {
  using namespace keys;
  return joined(
      {attention_keys(),
       weight_keys(),
       {shape("hidden_size", integer(1, kMaxWidth), "",
              "Width of the layer's input and output; the model's by default"),
        shape("mlp_size", integer(1, kMaxWidth), "", "Width of the gate and up projections; the model's by default"),
        shape("mlp", flag(), "true", "false stops after the attention half")}});
}

}  // namespace attnsim
