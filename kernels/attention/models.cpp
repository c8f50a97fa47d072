#include "kernels/attention/models.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "models/common/error.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

/// The first of these fields that is a positive number, or 0.
std::uint32_t first_of(const nlohmann::json& config, std::initializer_list<const char*> names,
                       const std::string& path) {
  for (const char* name : names) {
    const auto field = config.find(name);
    if (field == config.end() || field->is_null()) continue;
    const std::string text = field->is_string() ? field->get<std::string>() : field->dump();
    if (const auto value = integer_within(text, 0, INT32_MAX, fmt::format("{} in {}", name, path))) return value;
  }
  return 0;
}

ModelShape from_config(const std::string& path, std::string_view text) {
  nlohmann::json config = nlohmann::json::parse(text, nullptr, false);
  if (!config.is_object()) throw InputError(path + " is not a JSON object");
  if (config.contains("text_config") && config["text_config"].is_object())
    config = nlohmann::json(config["text_config"]);
  if (first_of(config, {"kv_lora_rank"}, path) != 0) {
    throw NotModelled(path +
                      " describes latent attention; give its shape with heads, kv_heads, head_dim and v_head_dim");
  }
  ModelShape shape = {path, first_of(config, {"num_attention_heads", "n_head", "n_heads", "num_heads"}, path)};
  if (shape.heads == 0) throw InputError(path + " has no num_attention_heads");
  shape.kv_heads =
      first_of(config, {"num_key_value_heads", "num_kv_heads", "n_head_kv", "multi_query_group_num"}, path);
  if (shape.kv_heads == 0) shape.kv_heads = config["multi_query"] == true ? 1 : shape.heads;
  shape.head_dim = first_of(config, {"head_dim"}, path);
  if (shape.head_dim == 0) shape.head_dim = first_of(config, {"hidden_size", "n_embd", "d_model"}, path) / shape.heads;
  if (shape.head_dim == 0) throw InputError(path + " has neither head_dim nor hidden_size");
  if (config["use_sliding_window"] != false) shape.window = first_of(config, {"sliding_window"}, path);
  return shape;
}

}  // namespace

const std::vector<ModelShape>& model_presets() {
  static const std::vector<ModelShape> presets = {{"llama-3-8b", 32, 8, 128},
                                                  {"llama-3-70b", 64, 8, 128},
                                                  {"llama-2-7b", 32, 32, 128},
                                                  {"qwen2-7b", 28, 4, 128},
                                                  {"mistral-7b", 32, 8, 128}};
  return presets;
}

ModelShape model_named(const std::string& name, Inputs& inputs) {
  if (lowercase(name).ends_with(".json")) return from_config(name, without_bom(inputs.file(name)));
  std::vector<std::string> names;
  for (const ModelShape& preset : model_presets()) {
    if (preset.name == lowercase(name)) return preset;
    names.push_back(preset.name);
  }
  throw InputError(
      fmt::format("unknown model '{}'{} (`attnsim list models` names the presets)", name, suggestion(name, names)));
}

}  // namespace attnsim
