#include "kernels/workloads/layer/layer_workload.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "kernels/workloads/layer/settled_model.h"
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

ModelShape model_of_layer(Settings& settings, Inputs& inputs) {
  const SettledModel settled(settings, inputs);
  const Model& model = settled.model();
  const LayerSpec& spec = model.kinds.front().spec;
  refuse_features(model.name, settled.obstacles(model.kinds.front(), settings.flag("mlp")));
  bool is_plain = model.kinds.size() == 1 && !spec.experts && !spec.has_post_norms && model.storage.bits == 16 &&
                  spec.gate_function == ops::GateFunction::kSilu && !spec.attention->latent;
  for (const char* key : {"weights", "input", "experts", "qk_norm", "qkv_bias"}) is_plain &= !settings.is_given(key);
  if (!is_plain) throw NotModelled("on this chip, a layer other than a Llama's with random weights");
  return {model.name, spec.hidden_size, spec.mlp_size.value_or(0), model.layers, model.rope_theta(), spec.norm_epsilon};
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
  Throughput throughput = {
      .tokens = attention.batch, .layers = model.layers, .why_unknown = "the layers are not counted"};
  if (!has_mlp) throughput.left_out.emplace_back("the MLP");
  throughput.left_out.emplace_back("the output head");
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

}  // namespace attnsim
