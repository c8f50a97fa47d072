#include "kernels/attention/model_config.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "models/common/error.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

using Aliases = std::initializer_list<std::string_view>;

/// Python's json module writes these, and JSON has no such words.
std::string without_non_finite(std::string_view text) {
  std::string clean(text);
  bool in_string = false;
  for (std::size_t at = 0; at < clean.size(); ++at) {
    if (clean[at] == '"') in_string = !in_string;
    if (in_string && clean[at] == '\\') ++at;
    for (const std::string_view word : {"Infinity", "NaN"}) {
      if (!in_string && text.substr(at).starts_with(word))
        clean.replace(at, word.size(), fmt::format("{:<{}}", 0, word.size()));
    }
  }
  return clean;
}

nlohmann::json parse_config(const std::string& path, std::string_view text) {
  constexpr int kMostDepth = 32;
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
    if (depth > kMostDepth) throw InputError(fmt::format("{} is nested more than {} deep", path, kMostDepth));
    return true;
  };
  try {
    nlohmann::json root = nlohmann::json::parse(without_non_finite(text), limit_depth, true, true);
    if (!root.is_object()) throw InputError(path + " is not a JSON object");
    return root;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("{} is not JSON: {}", path, printable(what.substr(what.find("] ") + 2))));
  }
}

/// A nested config is saved without what equals its class's default. These are those of Hugging Face's transformers.
nlohmann::json defaults_of(const nlohmann::json& type) {
  static const nlohmann::json defaults = nlohmann::json::parse(R"({
    "llama": {"hidden_size": 4096, "intermediate_size": 11008, "num_hidden_layers": 32, "num_attention_heads": 32,
              "vocab_size": 32000, "rms_norm_eps": 1e-6},
    "mistral": {"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32, "num_attention_heads": 32,
                "num_key_value_heads": 8, "sliding_window": 4096, "vocab_size": 32000, "rms_norm_eps": 1e-6},
    "gemma": {"hidden_size": 3072, "intermediate_size": 24576, "num_hidden_layers": 28, "num_attention_heads": 16,
              "num_key_value_heads": 16, "head_dim": 256, "vocab_size": 256000, "rms_norm_eps": 1e-6,
              "hidden_act": "gelu_pytorch_tanh"},
    "gemma2": {"hidden_size": 2304, "intermediate_size": 9216, "num_hidden_layers": 26, "num_attention_heads": 8,
               "num_key_value_heads": 4, "head_dim": 256, "sliding_window": 4096, "vocab_size": 256000,
               "rms_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh", "attn_logit_softcapping": 50},
    "gemma3_text": {"hidden_size": 2304, "intermediate_size": 9216, "num_hidden_layers": 26, "num_attention_heads": 8,
                    "num_key_value_heads": 4, "head_dim": 256, "sliding_window": 4096, "vocab_size": 262208,
                    "rms_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh", "rope_theta": 1e6}})");
  return defaults.value(type.is_string() ? type.get<std::string>() : "", nlohmann::json::object());
}

/// The fields of the language model, whatever the file wraps it in. Null counts as absent.
class ConfigFields {
 public:
  ConfigFields(const std::string& path, std::string_view text) : path_(path), fields_(parse_config(path, text)) {
    bool is_nested = false;
    for (const char* wrapper : {"thinker_config", "text_config", "llm_config", "language_config"}) {
      if (!fields_.contains(wrapper) || !fields_[wrapper].is_object()) continue;
      fields_ = nlohmann::json(fields_[wrapper]);
      is_nested = true;
    }
    for (const char* group : {"attn_config", "ffn_config", "rope_parameters"}) {
      if (!fields_.contains(group) || !fields_[group].is_object()) continue;
      const nlohmann::json members = fields_[group];
      fields_.insert(members.begin(), members.end());
    }
    // Those classes know no other spelling.
    if (!is_nested ||
        any_set({"n_head", "n_heads", "num_heads", "n_embd", "d_model", "dim", "num_kv_heads", "n_kv_heads"}))
      return;
    const nlohmann::json defaults = defaults_of(fields_["model_type"]);
    fields_.insert(defaults.begin(), defaults.end());
  }

  const nlohmann::json* find(std::string_view name) const {
    const auto field = fields_.find(name);
    return field == fields_.end() || field->is_null() ? nullptr : &*field;
  }

  /// The first of these that is there and not 0; else 0.
  std::uint32_t count(Aliases names) const {
    for (const std::string_view name : names) {
      if (find(name) == nullptr) continue;
      std::string digits = text({name});
      if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
      if (const auto value = integer_within(digits, 0, INT32_MAX, fmt::format("{} in {}", name, path_))) return value;
    }
    return 0;
  }

  double positive(Aliases names, double otherwise) const {
    const std::string digits = text(names);
    if (digits.empty()) return otherwise;
    const double value = parse_number(digits).value_or(0);
    if (value > 0 && std::isfinite(value)) return value;
    throw InputError(fmt::format("{} in {} must be a positive number, not '{}'", *names.begin(), path_, digits));
  }

  /// In lower case. A list with a value for each layer gives its first.
  std::string text(Aliases names) const {
    for (const std::string_view name : names) {
      const nlohmann::json* field = find(name);
      if (field == nullptr) continue;
      if (field->is_array() && !field->empty()) field = &field->front();
      return lowercase(field->is_string() ? field->get<std::string>() : field->dump());
    }
    return "";
  }

  /// Whether any of these is a list whose values differ.
  bool any_varies(Aliases names) const {
    return std::ranges::any_of(names, [&](std::string_view name) {
      const nlohmann::json* list = find(name);
      return list != nullptr && list->is_array() &&
             std::adjacent_find(list->begin(), list->end(), std::not_equal_to()) != list->end();
    });
  }

  bool is_false(std::string_view name) const { return parse_flag(text({name})) == false; }

  bool any_set(Aliases names) const {
    return std::ranges::any_of(names, [&](std::string_view name) {
      return find(name) != nullptr && !is_false(name) && parse_number(text({name})) != 0.0;
    });
  }

  bool is_type(Aliases prefixes) const {
    const std::string type = text({"model_type"});
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return type.starts_with(prefix); });
  }

 private:
  const std::string& path_;
  nlohmann::json fields_;
};

std::uint32_t kv_heads_in(const ConfigFields& config, std::uint32_t heads) {
  // Falcon's older layout ignores num_kv_heads.
  if (config.any_set({"multi_query"}) && !config.any_set({"new_decoder_architecture"})) return 1;
  if (config.is_false("multi_query_attention")) return heads;
  const std::uint32_t given = config.count({"num_key_value_heads", "num_kv_heads", "n_kv_heads", "n_head_kv",
                                            "kv_n_heads", "multi_query_group_num", "num_query_groups"});
  return given != 0 ? given : heads;
}

/// A dense MLP as wide as the experts that one token visits.
std::uint32_t mlp_size_in(const ConfigFields& config, std::uint32_t hidden_size) {
  const std::uint64_t dense =
      config.count({"intermediate_size", "ffn_hidden_size", "ffn_dim", "n_inner", "d_ff", "hidden_dim"});
  const std::uint64_t visited =
      config.count({"num_experts_per_tok", "experts_per_token", "moe_top_k", "moe_topk", "moe_k"});
  std::uint64_t size = dense != 0 ? dense : std::uint64_t{4} * hidden_size;
  if (visited != 0) {
    const std::uint64_t expert = config.count({"moe_intermediate_size"});
    // Llama 4, which alone has intermediate_size_mlp, always has one shared expert.
    const std::uint64_t shared =
        config.any_set({"intermediate_size_mlp"})
            ? 1
            : config.count({"n_shared_experts", "num_shared_expert", "num_shared_experts", "moe_num_shared_experts"});
    size = std::min<std::uint64_t>(visited + shared, INT32_MAX) * (expert != 0 ? expert : size) +
           config.count({"shared_expert_intermediate_size"});
  }
  return std::min<std::uint64_t>(size, INT32_MAX);
}

/// Qwen's window starts at the layer `max_window_layers`.
std::uint32_t layers_before_window(const ConfigFields& config) {
  const bool applies = config.any_set({"use_sliding_window"}) && config.find("layer_types") == nullptr;
  return applies ? config.count({"max_window_layers"}) : 0;
}

std::uint32_t layers_in(const ConfigFields& config) {
  return config.count({"num_hidden_layers", "n_layer", "n_layers", "num_layers"});
}

bool has_window(const ConfigFields& config) {
  if (layers_in(config) != 0 && layers_before_window(config) >= layers_in(config)) return false;
  return !config.is_false("use_sliding_window") && config.text({"layer_types"}) != "full_attention";
}

bool mixes_layer_kinds(const ConfigFields& config) {
  if (config.any_varies({"layer_types", "num_attention_heads", "num_key_value_heads", "num_kv_heads", "head_dim",
                         "intermediate_size", "moe_intermediate_size", "moe_topk", "sliding_window"}))
    return true;
  if (const nlohmann::json* kinds = config.find("layer_types"); kinds != nullptr && kinds->is_array()) return false;
  if (has_window(config) && layers_before_window(config) != 0) return true;
  return config.is_type({"gemma2", "gemma3", "llama4", "jamba"}) || config.any_set({"sliding_window_pattern"});
}

bool lacks_gate(const ConfigFields& config) {
  // Whole names, since falcon_h1, phi3 and nemotron-nas have one.
  const std::string type = config.text({"model_type"});
  return type == "falcon" || type == "phi" || type == "nemotron" ||
         config.is_type({"gpt2", "gpt_neo", "gpt_bigcode", "gptj", "bloom", "opt", "mpt", "starcoder2", "nemotron_h",
                         "refinedweb", "persimmon", "codegen"});
}

bool has_recurrent_layers(const ConfigFields& config) {
  return config.any_set({"hybrid_override_pattern", "full_attention_interval", "mamba_d_state", "ssm_state_size",
                         "linear_attn_config", "linear_num_value_heads", "conv_L_cache"});
}

bool caps_scores(const ConfigFields& config) { return config.any_set({"attn_logit_softcapping"}); }
bool has_sinks(const ConfigFields& config) { return config.is_type({"gpt_oss"}); }
bool has_alibi(const ConfigFields& config) { return config.any_set({"alibi"}) || config.is_type({"bloom"}); }

std::vector<std::string> unmodelled_in(const ConfigFields& config) {
  const std::string activation = config.text({"hidden_activation", "hidden_act", "activation_function"});
  const bool is_silu = activation.empty() || activation == "silu" || activation == "swish" || activation == "swiglu";
  const bool has_layer_norm =
      config.any_set({"layer_norm_eps", "layer_norm_epsilon"}) && !config.any_set({"rms_norm_eps", "rmsnorm"});
  const std::string rope_type = config.text({"rope_type"});
  const std::vector<std::pair<bool, std::string>> features = {
      {config.any_set({"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"}),
       "experts and their router (the MLP is dense, and as wide as one token's experts)"},
      {config.any_set({"kv_lora_rank"}), "latent projections (plain ones make the queries, keys and values)"},
      {config.any_set({"attention_bias", "mlp_bias", "qkv_bias", "add_qkv_bias", "use_qkv_bias", "use_bias", "bias",
                       "add_bias_linear", "enable_bias"}) ||
           config.is_type({"qwen2", "gpt2", "gpt_neox", "gpt_bigcode", "gptj", "bloom", "opt"}),
       "biases in the projections"},
      {config.any_set({"qk_norm", "use_qk_norm", "qk_layernorm"}) || config.is_type({"qwen3", "gemma3", "olmo2"}),
       "extra norms of the queries and keys"},
      {config.is_type({"gemma2", "gemma3", "glm4"}), "extra norms after attention and after the MLP"},
      {has_layer_norm, "LayerNorm (RMSNorm takes its place)"},
      {!is_silu, fmt::format("the activation {} (a SiLU gate takes its place)", printable(activation))},
      {lacks_gate(config), "an MLP without a gate (a gated one, with a third matrix, takes its place)"},
      {has_recurrent_layers(config),
       "state-space, convolution or linear-attention layers (attention takes their place)"},
      {caps_scores(config), "soft-capping of the scores"},
      {has_sinks(config), "attention sinks"},
      {has_alibi(config) || config.any_set({"n_positions"}) || config.is_type({"opt"}),
       "ALiBi or learned positions (RoPE takes their place)"},
      {config.positive({"partial_rotary_factor", "rotary_pct"}, 1) < 1, "RoPE on part of a head (all of it turns)"},
      {config.any_set({"rope_scaling"}) || (!rope_type.empty() && rope_type != "default"),
       "scaling of RoPE's frequencies"},
      {config.any_set({"parallel_attn", "use_parallel_residual"}), "attention and the MLP in parallel"},
      {mixes_layer_kinds(config), "layers of several kinds (all are taken to be alike)"},
      {config.any_set({"quantization_config"}), "the checkpoint's quantisation (weight_bits sets the weights)"}};
  std::vector<std::string> present;
  for (const auto& [is_present, name] : features) {
    if (is_present) present.push_back(name);
  }
  return present;
}

}  // namespace

ModelShape model_from_config(const std::string& path, std::string_view text) {
  const ConfigFields config(path, text);
  ModelShape shape = {path, config.count({"num_attention_heads", "n_head", "n_heads", "num_heads"})};
  if (shape.heads == 0)
    throw InputError(path + " has no num_attention_heads; add the fields that it leaves to its model's defaults");
  shape.kv_heads = kv_heads_in(config, shape.heads);
  if (shape.heads % shape.kv_heads != 0)
    throw InputError(fmt::format("{} has {} heads, no multiple of its {} KV heads", path, shape.heads, shape.kv_heads));
  shape.hidden_size = config.count({"hidden_size", "n_embd", "n_embed", "d_model", "dim"});
  shape.head_dim = config.count({"head_dim", "kv_channels"});
  if (shape.head_dim == 0) shape.head_dim = shape.hidden_size / shape.heads;
  shape.v_head_dim = config.count({"v_head_dim"});
  if (const std::uint32_t latent = config.count({"kv_lora_rank"})) {
    // As latent attention decodes: all heads share one compressed key, whose front part is also the value.
    shape.kv_heads = 1;
    shape.head_dim = latent + config.count({"qk_rope_head_dim"});
    shape.v_head_dim = latent;
    shape.values_are_keys = true;
  }
  if (shape.head_dim == 0) throw InputError(path + " has neither head_dim nor hidden_size");
  if (has_window(config)) shape.window = config.count({"sliding_window", "sliding_window_size"});

  shape.mlp_size = mlp_size_in(config, shape.hidden_size);
  shape.layers = layers_in(config);
  shape.vocabulary = config.count({"vocab_size", "padded_vocab_size"});
  shape.rope_theta = config.positive({"rope_theta", "rotary_emb_base"}, shape.rope_theta);
  shape.norm_epsilon = config.positive(
      {"rms_norm_eps", "layer_norm_eps", "layer_norm_epsilon", "layernorm_epsilon", "norm_eps", "norm_epsilon"},
      shape.norm_epsilon);
  shape.unmodelled = unmodelled_in(config);
  shape.alters_scores = caps_scores(config) || has_sinks(config) || has_alibi(config);
  return shape;
}

}  // namespace attnsim
