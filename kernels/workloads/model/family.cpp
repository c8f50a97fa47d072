#include "kernels/workloads/model/family.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

std::uint32_t kv_heads_in(ConfigFields& config, std::uint32_t heads) {
  const std::uint32_t given = config.count({"num_key_value_heads", "num_kv_heads", "n_kv_heads", "n_head_kv",
                                            "kv_n_heads", "multi_query_group_num", "num_query_groups"});
  // Falcon's older layout ignores num_kv_heads.
  const bool is_new_falcon = config.is_set({"new_decoder_architecture"});
  if (config.is_set({"multi_query"}) && !is_new_falcon) return 1;
  return config.is_false("multi_query_attention") || given == 0 ? heads : given;
}

void read_heads(ConfigFields& config, std::uint32_t hidden_size, AttentionSpec& attention) {
  attention.heads = config.count({"num_attention_heads", "n_head", "n_heads", "num_heads"});
  if (attention.heads == 0) {
    throw InputError(config.path() +
                     " has no num_attention_heads; add the fields that it leaves to its model's defaults");
  }
  attention.kv_heads = kv_heads_in(config, attention.heads);
  if (attention.heads % attention.kv_heads != 0) {
    throw InputError(fmt::format("{} has {} heads, no multiple of its {} KV heads", config.path(), attention.heads,
                                 attention.kv_heads));
  }
  attention.head_dim = config.count({"head_dim", "kv_channels", "attention_head_dim"});
  if (attention.head_dim == 0) attention.head_dim = hidden_size / attention.heads;
  attention.v_head_dim = config.count({"v_head_dim"});
}

/// As latent attention decodes: all heads share one compressed key, whose front part is also the value.
void read_latent(ConfigFields& config, LayerSpec& layer, AttentionSpec& attention) {
  const std::uint32_t rank = config.count({"kv_lora_rank"});
  if (rank == 0) return;
  const std::uint32_t turned = config.count({"qk_rope_head_dim"});
  const LatentSpec latent = {config.count({"q_lora_rank"}), config.count({"qk_nope_head_dim"}), attention.v_head_dim};
  config.accept("qk_head_dim");
  if (latent.plain_dim == 0 || latent.value_dim == 0 || turned == 0) layer.add_unmodelled(model_feature::kOtherLatent);
  if (latent.plain_dim != 0) attention.score_scale = 1 / std::sqrt(latent.plain_dim + turned);
  attention.latent = latent;
  attention.kv_heads = 1;
  attention.head_dim = rank + turned;
  attention.v_head_dim = rank;
}

/// For a config without `layer_types`. The fields that place the windows are read in any case.
bool is_sliding_by_pattern(ConfigFields& config) {
  const std::string pattern = config.text({"sliding_window_pattern"});
  const bool is_marked = config.count({"hybrid_layer_pattern"}) != 0;
  const std::uint32_t first = config.count({"max_window_layers"});
  if (const std::optional<std::int64_t> period = parse_integer(pattern))
    return *period <= 0 || (config.layer() + 1) % *period != 0;
  // Letters stand for local and global layers.
  if (!pattern.empty()) return pattern[config.layer() % pattern.size()] == 'l';
  if (config.has("hybrid_layer_pattern")) return is_marked;
  return !config.is_set({"use_sliding_window"}) || config.layer() >= first;
}

/// Sets which keys a query sees, and returns the layer's type.
std::string read_span(ConfigFields& config, LayerSpec& layer, AttentionSpec& attention) {
  const std::uint32_t window = config.count({"sliding_window", "sliding_window_size"});
  const bool has_windows = !config.is_false("use_sliding_window") && window != 0;
  const bool is_sliding = is_sliding_by_pattern(config) && has_windows;
  std::string type = config.text({"layer_types"});
  if (type.empty()) type = is_sliding ? "sliding_attention" : "full_attention";
  if (config.has("layer_types")) config.count({"attention_chunk_size"});

  if (type == "sliding_attention") {
    attention.window = has_windows ? window : 0;
  } else if (type == "chunked_attention") {
    attention.chunk = config.count({"attention_chunk_size"});
  } else if (!matches_any("full_attention attention linear_attention mamba conv", type)) {
    layer.add_unmodelled({fmt::format("layers of the kind '{}'", printable(type)), ModelPart::kAttention});
  }
  const std::uint32_t chosen_keys = config.count({"index_topk"});
  if (config.is_set({"index_topk", "index_n_heads", "index_head_dim"})) {
    layer.add_unmodelled({"sparse attention", ModelPart::kAttention, "", chosen_keys});
    layer.add_unmodelled(model_feature::kIndexer);
  }
  return type;
}

void read_scores(ConfigFields& config, AttentionSpec& attention) {
  if (const double scalar = config.positive({"query_pre_attn_scalar"}, 0); scalar != 0)
    attention.score_scale = 1 / std::sqrt(scalar);
  attention.score_scale = config.positive({"attention_multiplier"}, attention.score_scale);
  if (config.is_false("scale_attn_weights")) attention.score_scale = 1;
  if (std::abs(attention.score_scale * std::sqrt(attention.head_dim) - 1) < 1e-3) attention.score_scale = 0;
  attention.soft_cap = config.number({"attn_logit_softcapping"}, 0);
}

void read_biases_and_norms(ConfigFields& config, LayerSpec& layer, AttentionSpec& attention) {
  const bool has_all = config.is_set({"use_bias", "add_bias_linear", "enable_bias"});
  const bool has_attention = config.is_set({"attention_bias", "bias"}) || has_all;
  attention.has_qkv_bias = config.is_set({"qkv_bias", "add_qkv_bias", "use_qkv_bias"}) || has_attention;
  attention.has_output_bias = config.has("attention_out_bias") ? config.is_set({"attention_out_bias"}) : has_attention;
  layer.has_mlp_bias = config.is_set({"mlp_bias"}) || has_all;
  if (config.is_set({"qk_norm", "use_qk_norm", "qk_layernorm", "qk_ln"})) attention.head_norm = HeadNorm::kLearned;
  layer.norm_epsilon = config.positive(
      {"rms_norm_eps", "layer_norm_eps", "layer_norm_epsilon", "layernorm_epsilon", "norm_eps", "norm_epsilon"},
      layer.norm_epsilon);
  if (config.is_false("do_layer_norm_before")) layer.add_unmodelled(model_feature::kOtherNorms);
}

void read_mlp(ConfigFields& config, LayerSpec& layer) {
  layer.mlp_size = config.count({"intermediate_size", "ffn_hidden_size", "ffn_dim", "n_inner", "d_ff", "hidden_dim"});
  if (layer.mlp_size == 0U && config.type().empty())
    layer.mlp_size = std::min<std::uint64_t>(std::uint64_t{4} * layer.hidden_size, INT32_MAX);
  using enum ops::GateFunction;
  static const std::map<std::string, ops::GateFunction> functions = {
      {"", kSilu},     {"silu", kSilu},         {"swish", kSilu},         {"swiglu", kSilu},
      {"gelu", kGelu}, {"gelu_new", kGeluTanh}, {"gelu_fast", kGeluTanh}, {"gelu_pytorch_tanh", kGeluTanh}};
  const auto function = functions.find(
      config.text({"hidden_activation", "hidden_act", "activation_function", "mlp_hidden_act", "activation"}));
  if (function == functions.end()) return layer.add_unmodelled(model_feature::kOtherActivation);
  layer.gate_function = function->second;
}

bool uses_rope(ConfigFields& config) {
  // Despite its name, the list has 1 for a layer with RoPE.
  const std::uint32_t interval = config.count({"no_rope_layer_interval"});
  if (config.is_set({"no_rope_layers"})) return config.count({"no_rope_layers"}) != 0;
  return interval == 0 || (config.layer() + 1) % interval != 0;
}

}  // namespace

void LayerSpec::add_unmodelled(const ModelFeature& feature) {
  if (std::ranges::count(unmodelled, feature) == 0) unmodelled.push_back(feature);
}

LayerSpec common_layer(ConfigFields& config) {
  LayerSpec layer;
  layer.hidden_size = config.count({"hidden_size", "n_embd", "n_embed", "d_model", "dim", "word_embed_proj_dim"});
  layer.residual_scale = config.positive({"residual_multiplier"}, 1);
  AttentionSpec& attention = layer.attention.emplace();
  read_heads(config, layer.hidden_size, attention);
  read_latent(config, layer, attention);
  if (attention.head_dim == 0) throw InputError(config.path() + " has neither head_dim nor hidden_size");
  read_scores(config, attention);
  read_biases_and_norms(config, layer, attention);
  read_mlp(config, layer);
  read_rope(config, read_span(config, layer, attention), layer);
  if (!uses_rope(config)) attention.rope.reset();
  const std::string positions = config.text({"position_embedding_type"});
  if (!positions.empty() && !matches_any("rope rotary", positions))
    layer.add_unmodelled({"positions by other than RoPE", ModelPart::kAttention});
  return layer;
}

void use_experts(LayerSpec& layer, const ExpertsSpec& experts) {
  if (experts.count == 0) return;
  layer.mlp_size.reset();
  layer.experts = experts;
}

void make_recurrent(LayerSpec& layer) {
  layer.attention.reset();
  layer.add_unmodelled(model_feature::kRecurrent);
}

}  // namespace attnsim
