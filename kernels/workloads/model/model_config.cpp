#include "kernels/workloads/model/model_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

using Aliases = std::initializer_list<std::string_view>;

/// Python's json module writes Infinity and NaN, which JSON lacks. They become 0.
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

bool is_set(const nlohmann::json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  return !value.empty() && parse_flag(text) != false && parse_number(text) != 0.0;
}

/// The fields of the language model, whatever the file wraps it in. Null counts as absent. A field is understood once
/// it has been asked for.
class ConfigFields {
 public:
  ConfigFields(const std::string& path, std::string_view text) : path_(path), fields_(parse_config(path, text)) {
    bool is_nested = false;
    for (const char* wrapper : {"thinker_config", "text_config", "llm_config", "language_config"}) {
      if (!fields_.contains(wrapper) || !fields_[wrapper].is_object()) continue;
      const nlohmann::json outer = std::exchange(fields_, nlohmann::json(fields_[wrapper]));
      adopt(outer, {"model_type", "quantization_config", "quantization"});
      is_nested = true;
    }
    for (const char* group : {"attn_config", "ffn_config"}) {
      const nlohmann::json members = fields_[group];
      if (members.is_object()) fields_.insert(members.begin(), members.end());
      fields_.erase(group);
    }
    adopt(fields_["rope_parameters"], {"rope_theta", "rope_type", "partial_rotary_factor"});
    fields_.erase("rope_parameters");
    adopt(fields_["quantization_config"], {"kv_cache_scheme", "kv_cache_quant_algo"});

    // A config that spells its sizes otherwise is not of the class whose defaults these are.
    const ModelFamily* family = family_of_type(type());
    if (family == nullptr || !is_nested ||
        any_set({"n_head", "n_heads", "num_heads", "n_embd", "d_model", "dim", "num_kv_heads", "n_kv_heads"}))
      return;
    const nlohmann::json defaults = nlohmann::json::parse(family->nested_defaults);
    fields_.insert(defaults.begin(), defaults.end());
  }

  /// `model_type`, or else the start of a class name such as LlamaForCausalLM. Empty if the config has neither.
  std::string type() {
    const std::string name = text({"model_type"});
    const std::string class_name = text({"architectures"});
    return !name.empty() ? name : class_name.substr(0, std::min(class_name.rfind("for"), class_name.rfind("lmhead")));
  }

  /// The first of these that is there and not 0; else 0.
  std::uint32_t count(Aliases names) {
    std::uint32_t first = 0;
    for (const std::string_view name : names) {
      const std::string digits = text({name});
      if (first == 0 && !digits.empty())
        first = integer_within(digits, 0, INT32_MAX, fmt::format("{} in {}", name, path_));
    }
    return first;
  }

  double positive(Aliases names, double otherwise) {
    const std::string digits = text(names);
    if (digits.empty()) return otherwise;
    const double value = parse_number(digits).value_or(0);
    if (value > 0) return value;
    throw InputError(fmt::format("{} in {} must be a positive number, not '{}'", *names.begin(), path_, digits));
  }

  /// The first of these that is there, in lower case. A list with a value for each layer gives its first.
  std::string text(Aliases names) {
    std::string first;
    for (const std::string_view name : names) {
      const std::vector<std::string> all = values(name);
      if (first.empty() && !all.empty()) first = all.front();
    }
    return first;
  }

  /// The field's value, or each value of a list, in lower case. A null in a list is empty.
  std::vector<std::string> values(std::string_view name) {
    understood_.emplace(name);
    const nlohmann::json& field = fields_[std::string(name)];
    std::vector<std::string> all;
    for (const nlohmann::json& value : field.is_object() ? nlohmann::json::array({field}) : field)
      all.push_back(value.is_null() ? "" : lowercase(value.is_string() ? value.get<std::string>() : value.dump()));
    return all;
  }

  /// Whether any of these is a list whose values differ.
  bool any_varies(Aliases names) {
    return std::ranges::count_if(names, [&](std::string_view name) {
             const std::vector<std::string> all = values(name);
             return std::ranges::adjacent_find(all, std::not_equal_to()) != all.end();
           }) != 0;
  }

  bool is_false(std::string_view name) { return parse_flag(text({name})) == false; }

  bool any_set(Aliases names) {
    understood_.insert(names.begin(), names.end());
    return std::ranges::any_of(names, [&](std::string_view name) { return is_set(fields_[std::string(name)]); });
  }

  /// What the fields ask for by being set, with those that nothing has understood as one more feature.
  std::vector<ModelFeature> features() const {
    std::vector<ModelFeature> found;
    std::vector<std::string> unknown;
    for (const auto& field : fields_.items()) {
      if (field.value().is_null() || is_harmless_field(field.key())) continue;
      const ModelFeature* feature = feature_of_field(field.key());
      if (feature != nullptr && is_set(field.value())) found.push_back(*feature);
      if (feature == nullptr && !understood_.contains(field.key())) unknown.push_back(printable(field.key()));
    }
    if (!unknown.empty()) {
      found.push_back(
          {fmt::format("fields of unknown effect: {} (remove any that change nothing)", fmt::join(unknown, ", ")),
           ModelPart::kAttention});
    }
    return found;
  }

  std::string needed_part() {
    nlohmann::json needed = {{"model_type", type()}};
    for (const auto& field : fields_.items()) {
      if (field.value().is_null() || is_harmless_field(field.key())) continue;
      needed.emplace(field.key(), field.value().is_object() ? nlohmann::json(is_set(field.value())) : field.value());
    }
    return needed.dump();
  }

 private:
  void adopt(const nlohmann::json& from, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (from.contains(name) && fields_[name].is_null()) fields_[name] = from[name];
    }
  }

  std::string path_;
  nlohmann::json fields_;
  std::set<std::string_view> understood_;
};

std::uint32_t kv_heads_in(ConfigFields& config, std::uint32_t heads) {
  const std::uint32_t given = config.count({"num_key_value_heads", "num_kv_heads", "n_kv_heads", "n_head_kv",
                                            "kv_n_heads", "multi_query_group_num", "num_query_groups"});
  // Falcon's older layout ignores num_kv_heads.
  const bool is_new_falcon = config.any_set({"new_decoder_architecture"});
  if (config.any_set({"multi_query"}) && !is_new_falcon) return 1;
  return config.is_false("multi_query_attention") || given == 0 ? heads : given;
}

void read_sizes(ConfigFields& config, ModelShape& shape) {
  shape.kv_heads = kv_heads_in(config, shape.heads);
  if (shape.heads % shape.kv_heads != 0) {
    throw InputError(
        fmt::format("{} has {} heads, no multiple of its {} KV heads", shape.name, shape.heads, shape.kv_heads));
  }
  shape.hidden_size = config.count({"hidden_size", "n_embd", "n_embed", "d_model", "dim", "word_embed_proj_dim"});
  shape.head_dim = config.count({"head_dim", "kv_channels", "attention_head_dim"});
  if (shape.head_dim == 0) shape.head_dim = shape.hidden_size / shape.heads;
  shape.v_head_dim = config.count({"v_head_dim"});
  if (const std::uint32_t latent = config.count({"kv_lora_rank"})) {
    // As latent attention decodes: all heads share one compressed key, whose front part is also the value.
    shape.kv_heads = 1;
    shape.head_dim = latent + config.count({"qk_rope_head_dim"});
    shape.v_head_dim = latent;
    shape.add({"latent attention, whose values are a part of its keys", ModelPart::kAttention, "v_is_k"});
  }
  if (shape.head_dim == 0) throw InputError(shape.name + " has neither head_dim nor hidden_size");
  shape.mlp_size = config.count({"intermediate_size", "ffn_hidden_size", "ffn_dim", "n_inner", "d_ff", "hidden_dim"});
  if (shape.mlp_size == 0 && config.type().empty())
    shape.mlp_size = std::min<std::uint64_t>(std::uint64_t{4} * shape.hidden_size, INT32_MAX);
  shape.layers = config.count({"num_hidden_layers", "n_layer", "n_layers", "num_layers"});
  shape.vocabulary = config.count({"vocab_size", "padded_vocab_size"});
  shape.rope_theta = config.positive({"rope_theta", "rotary_emb_base"}, shape.rope_theta);
  shape.norm_epsilon = config.positive(
      {"rms_norm_eps", "layer_norm_eps", "layer_norm_epsilon", "layernorm_epsilon", "norm_eps", "norm_epsilon"},
      shape.norm_epsilon);
  if (config.any_varies({"num_attention_heads", "num_key_value_heads", "num_kv_heads", "head_dim"}))
    shape.add(model_feature::kMixedHeads);
  if (config.any_varies({"intermediate_size"})) shape.add(model_feature::kMixedLayers);
}

/// Which keys a query sees: the first layer's window, and the features by which any layer sees others.
void read_attention_span(ConfigFields& config, ModelShape& shape) {
  const std::vector<std::string> listed = config.values("layer_types");
  std::set<std::string> kinds(listed.begin(), listed.end());
  const bool has_full = kinds.erase("full_attention") + kinds.erase("attention") != 0;
  const bool has_sliding = kinds.erase("sliding_attention") != 0;
  if (kinds.erase("linear_attention") + kinds.erase("mamba") + kinds.erase("conv") != 0)
    shape.add(model_feature::kRecurrent);
  const std::uint32_t chunk = config.count({"attention_chunk_size"});
  if (kinds.erase("chunked_attention") != 0 || (chunk != 0 && listed.empty()))
    shape.add({"chunked attention in some layers", ModelPart::kAttention, "window", chunk});
  for (const std::string& kind : kinds)
    shape.add({fmt::format("layers of the kind '{}'", printable(kind)), ModelPart::kAttention});
  const std::uint32_t chosen_keys = config.count({"index_topk"});
  if (config.any_set({"index_topk", "index_n_heads", "index_head_dim"})) {
    shape.add({"sparse attention", ModelPart::kAttention, "", chosen_keys});
    shape.add(model_feature::kIndexer);
  }

  // Qwen's window is off unless it is switched on, and then starts at the layer `max_window_layers`.
  const std::uint32_t first_windowed = config.count({"max_window_layers"});
  const bool starts_late = config.any_set({"use_sliding_window"}) && listed.empty() && first_windowed != 0;
  const bool is_off = config.is_false("use_sliding_window") ||
                      (config.type().starts_with("qwen") && !config.any_set({"use_sliding_window"})) ||
                      (starts_late && shape.layers != 0 && first_windowed >= shape.layers);
  const std::uint32_t size = config.count({"sliding_window", "sliding_window_size"});
  const std::uint32_t window = is_off ? 0 : size;
  shape.window = config.text({"layer_types"}) == "full_attention" ? 0 : window;

  const bool by_family = std::erase(shape.features, model_feature::kMixedWindows) != 0;
  const bool by_pattern = config.any_set({"sliding_window_pattern", "hybrid_layer_pattern"});
  const bool is_mixed = listed.empty() ? by_family || by_pattern || starts_late : has_full && has_sliding;
  if (config.any_varies({"sliding_window"})) {
    shape.add(model_feature::kMixedWindows);
  } else if (is_mixed && (window != 0 || (by_family && !is_off && listed.empty()))) {
    shape.add(model_feature::kMixedWindows);
    shape.features.back().beyond_keys = window;
  }
}

/// The fields that ask for a feature only by some of their values.
void read_variants(ConfigFields& config, ModelShape& shape) {
  const auto differs = [&](Aliases names, double usual) {
    return std::abs(config.positive(names, usual) / usual - 1) > 1e-3;
  };
  const auto is_other_than = [&](Aliases names, Aliases usual) {
    const std::string value = config.text(names);
    return !value.empty() && std::ranges::count(usual, value) == 0;
  };
  using namespace model_feature;
  const std::vector<std::pair<bool, ModelFeature>> variants = {
      {is_other_than({"hidden_activation", "hidden_act", "activation_function", "mlp_hidden_act", "activation"},
                     {"silu", "swish", "swiglu"}),
       kOtherActivation},
      {is_other_than({"torch_dtype", "dtype"}, {"bfloat16", "float16", "float32", "bf16", "fp16", "auto"}), kQuantised},
      {is_other_than({"rope_type"}, {"default"}), kScaledRope},
      {is_other_than({"position_embedding_type"}, {"rope", "rotary"}),
       {"positions by other than RoPE", ModelPart::kAttention}},
      {is_other_than({"attn_type_list"}, {"1"}) || config.any_varies({"attn_type_list"}), kRecurrent},
      {config.is_false("do_layer_norm_before"), kPostNorms},
      {differs({"partial_rotary_factor", "rotary_pct", "rope_pct"}, 1), kPartialRope},
      {differs({"residual_multiplier"}, 1), kMultipliers},
      {differs({"embedding_multiplier"}, 1), kMultipliers},
      {differs({"attention_multiplier"}, 1 / std::sqrt(shape.head_dim)), kScoreScale},
      {differs({"query_pre_attn_scalar"}, shape.head_dim), kScoreScale},
      {config.is_false("scale_attn_weights"), kScoreScale}};
  for (const auto& [is_present, feature] : variants) {
    if (is_present) shape.add(feature);
  }
}

}  // namespace

ModelShape model_from_config(const std::string& path, std::string_view text) {
  ConfigFields config(path, text);
  ModelShape shape = {path, config.count({"num_attention_heads", "n_head", "n_heads", "num_heads"})};
  if (const ModelFamily* family = family_of_type(config.type())) {
    shape.features = family->features;
  } else if (!config.type().empty()) {
    shape.add({fmt::format("the model type '{}'", printable(config.type())), ModelPart::kAttention});
    if (shape.heads == 0) refuse_features(path, shape.features);
  }
  if (shape.heads == 0)
    throw InputError(path + " has no num_attention_heads; add the fields that it leaves to its model's defaults");
  read_sizes(config, shape);
  read_attention_span(config, shape);
  read_variants(config, shape);
  for (const ModelFeature& feature : config.features()) shape.add(feature);
  return shape;
}

std::string needed_part_of_config(std::string_view text) { return ConfigFields("config.json", text).needed_part(); }

}  // namespace attnsim
