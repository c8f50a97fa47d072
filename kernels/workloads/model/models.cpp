#include "kernels/workloads/model/models.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/saved_text.h"
#include "base/text/text.h"
#include "kernels/workloads/model/model_config.h"

namespace attnsim {

void ModelShape::add(const ModelFeature& feature) {
  if (std::ranges::count(features, feature) == 0) features.push_back(feature);
}

std::vector<ModelFeature> ModelShape::unsettled(const std::vector<ModelPart>& parts, Settings& settings,
                                                std::uint32_t keys) const {
  std::vector<ModelFeature> left;
  for (ModelFeature feature : features) {
    if (!settings.declares(feature.settled_by)) feature.settled_by = {};
    const bool is_settled = !feature.settled_by.empty() && settings.is_given(feature.settled_by);
    if (std::ranges::count(parts, feature.part) != 0 && keys > feature.beyond_keys && !is_settled)
      left.push_back(feature);
  }
  return left;
}

void refuse_features(const std::string& model, const std::vector<ModelFeature>& features) {
  if (features.empty()) return;
  std::vector<std::string> names;
  for (const ModelFeature& feature : features) {
    names.push_back(feature.name);
    if (!feature.settled_by.empty()) names.back() += fmt::format(" (give {}= to say what to run)", feature.settled_by);
  }
  throw NotModelled(fmt::format("{} has {}", model, fmt::join(names, "; ")));
}

const std::vector<ModelShape>& model_presets() {
  static const std::vector<ModelShape> presets = {
      {"llama-3-8b", 32, 8, 128, 4096, 14336, 32, 128256, 5e5, 1e-5},
      {"llama-3-70b", 64, 8, 128, 8192, 28672, 80, 128256, 5e5, 1e-5},
      {"llama-2-7b", 32, 32, 128, 4096, 11008, 32, 32000, 1e4, 1e-5},
      {"qwen2-7b", 28, 4, 128, 3584, 18944, 28, 152064, 1e6, 1e-6, {model_feature::kBiases}},
      {"mistral-7b", 32, 8, 128, 4096, 14336, 32, 32768, 1e6, 1e-5}};
  return presets;
}

std::vector<std::string> model_preset_names() {
  std::vector<std::string> names;
  for (const ModelShape& preset : model_presets()) names.push_back(preset.name);
  return names;
}

ModelShape model_named(const std::string& name, Inputs& inputs) {
  if (has_extension(name, ".json")) return model_from_config(name, plain_text(inputs.file(name)));
  std::vector<std::string> names;
  for (const ModelShape& preset : model_presets()) {
    if (preset.name == lowercase(name)) return preset;
    names.push_back(preset.name);
  }
  // A downloaded model is a folder.
  std::string config;
  try {
    config = inputs.file(name + "/config.json");
  } catch (const InputError&) {
    throw InputError(
        fmt::format("unknown model '{}'{} (`attnsim list models` names the presets, or give a config.json)", name,
                    suggestion(name, names)));
  }
  return model_from_config(name + "/config.json", plain_text(config));
}

}  // namespace attnsim
