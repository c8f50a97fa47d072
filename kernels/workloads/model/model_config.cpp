// Reads a config into a Model: each layer by its family, and then the fields that nothing has understood.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/workloads/model/family.h"
#include "kernels/workloads/model/models.h"
#include "kernels/workloads/model/quantisation.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kMostLayers = 1024;
/// How many layers of a config that does not count them are read, to find its kinds.
constexpr std::uint32_t kSampledLayers = 128;

std::string without_separators(std::string_view name) {
  std::string plain(name);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-'; });
  return plain;
}

/// Also gives the config its family's defaults. A config without a type has the common fields alone.
ModelFamily family_of(ConfigFields& config) {
  const std::string type = config.type();
  if (type.empty()) return {};
  for (const ModelFamily& family : all_model_families()) {
    if (!matches_any(without_separators(family.types), without_separators(type))) continue;
    config.add_defaults(family.defaults);
    // A config that spells its sizes otherwise is not of the class whose defaults these are.
    if (config.is_nested() &&
        !config.is_set({"n_head", "n_heads", "num_heads", "n_embd", "d_model", "dim", "num_kv_heads", "n_kv_heads"}))
      config.add_defaults(family.nested_defaults);
    return family;
  }
  const std::vector<ModelFeature> unknown = {
      {fmt::format("the model type '{}'", printable(type)), ModelPart::kUnknown}};
  if (!config.is_set({"num_attention_heads", "n_head", "n_heads", "num_heads"}))
    refuse_features(config.path(), unknown);
  return {.unmodelled = unknown};
}

LayerSpec selected_layer(ConfigFields& config, const ModelFamily& family) {
  LayerSpec layer = common_layer(config);
  if (family.describe != nullptr) family.describe(config, layer);
  const std::string attention_type = config.text({"attn_type_list"});
  if (matches_any("linear_attention mamba conv", config.text({"layer_types"})) ||
      (!attention_type.empty() && attention_type != "1"))
    make_recurrent(layer);
  for (const ModelFeature& feature : family.unmodelled) layer.add_unmodelled(feature);
  for (const std::string& name : config.others_of_layer()) {
    if (!is_harmless_field(name))
      layer.add_unmodelled({fmt::format("'{}' in its per_layer_config", printable(name)), ModelPart::kUnknown});
  }
  return layer;
}

/// What the fields that no reader has understood ask for by being set. Those of unknown effect are one more feature.
std::vector<ModelFeature> features_of_others(ConfigFields& config) {
  std::vector<ModelFeature> found;
  if (!config.is_understood("attention_chunk_size") && config.is_set({"attention_chunk_size"})) {
    found.push_back({"chunked attention in layers that it does not name", ModelPart::kAttention, "window",
                     config.count({"attention_chunk_size"})});
  }
  std::vector<std::string> unknown;
  for (const std::string& name : config.others()) {
    if (is_harmless_field(name)) continue;
    const ModelFeature* feature = feature_of_field(name);
    if (feature == nullptr) unknown.push_back(printable(name));
    // A copy reads it, so that it stays not understood.
    if (feature != nullptr && ConfigFields(config).is_set({name})) found.push_back(*feature);
  }
  if (!unknown.empty()) {
    found.push_back(
        {fmt::format("fields of unknown effect: {} (remove any that change nothing)", fmt::join(unknown, ", ")),
         ModelPart::kUnknown});
  }
  return found;
}

Model read_model(ConfigFields& config) {
  const ModelFamily family = family_of(config);
  const Quantisation quantisation(config);
  Model model = {.name = config.path(),
                 .type = printable(config.type()),
                 .layers = config.count({"num_hidden_layers", "n_layer", "n_layers", "num_layers"}),
                 .vocabulary = config.count({"vocab_size", "padded_vocab_size"}),
                 .ties_embedding = config.is_set({"tie_word_embeddings"}),
                 .reads_checkpoints = family.reads_checkpoints,
                 .storage = quantisation.storage()};
  if (model.layers > kMostLayers)
    throw InputError(fmt::format("{} has {} layers, above the limit of {}", model.name, model.layers, kMostLayers));
  for (std::uint32_t index = 0; index < (model.layers == 0 ? kSampledLayers : model.layers); ++index) {
    config.select_layer(index);
    LayerSpec layer = selected_layer(config, family);
    quantisation.apply(index, layer);
    const auto kind = std::ranges::find(model.kinds, layer, &Model::Kind::spec);
    (kind == model.kinds.end() ? model.kinds.emplace_back(Model::Kind{layer, {}}) : *kind).layers.push_back(index);
  }
  for (const ModelFeature& feature : features_of_others(config)) {
    for (Model::Kind& kind : model.kinds) kind.spec.add_unmodelled(feature);
  }
  return model;
}

}  // namespace

Model model_from_config(const std::string& path, std::string_view text) {
  ConfigFields config(path, text);
  return read_model(config);
}

std::string needed_part_of_config(std::string_view text) {
  ConfigFields config("config.json", text);
  read_model(config);
  return config.needed_part();
}

}  // namespace attnsim
