#include "kernels/workloads/model/models.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text/saved_text.h"
#include "base/text/text.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_presets();

const Model::Kind& Model::kind_of(std::uint32_t layer_index) const {
  for (const Kind& kind : kinds) {
    if (std::ranges::binary_search(kind.layers, layer_index)) return kind;
  }
  throw InputError("layer_index", fmt::format("layer_index is {}, but {} has {}, counted from 0", layer_index, name,
                                              layers == 0 ? "no stated number of layers" : counted(layers, "layer")));
}

const Model::Kind& Model::commonest_kind() const {
  return *std::ranges::max_element(kinds, {}, [](const Kind& kind) { return kind.layers.size(); });
}

double Model::rope_theta() const {
  for (const Kind& kind : kinds) {
    if (kind.spec.attention && kind.spec.attention->rope) return kind.spec.attention->rope->theta;
  }
  return RopeSpec().theta;
}

std::string Model::describe() const {
  const LayerSpec& spec = commonest_kind().spec;
  const AttentionSpec attention = spec.attention.value_or(AttentionSpec{});
  std::string text = fmt::format("{} heads on {}, dim {}; hidden size {}", attention.heads, attention.kv_heads,
                                 attention.head_dim, spec.hidden_size);
  if (spec.mlp_size) text += fmt::format(", MLP {}", *spec.mlp_size);
  if (spec.experts)
    text += fmt::format(", {} of {} experts of {}", spec.experts->per_token, spec.experts->count, spec.experts->size);
  text += fmt::format(", {} layers", layers);
  return kinds.size() > 1 ? fmt::format("{} of {} kinds", text, kinds.size()) : text;
}

std::vector<ModelFeature> unsettled(const std::vector<ModelFeature>& features, const std::vector<ModelPart>& parts,
                                    const Settings& settings, std::uint32_t keys) {
  std::vector<ModelFeature> left;
  for (ModelFeature feature : features) {
    if (!settings.declares(feature.settled_by)) feature.settled_by = {};
    const bool is_settled = !feature.settled_by.empty() && settings.is_given(feature.settled_by);
    const bool matters = std::ranges::count(parts, feature.part) != 0 && keys > feature.beyond_keys;
    if (matters && !is_settled && std::ranges::count(left, feature) == 0) left.push_back(feature);
  }
  return left;
}

void refuse_features(const std::string& model, const std::vector<ModelFeature>& features, const std::string& advice) {
  if (features.empty()) return;
  std::vector<std::string> names;
  for (const ModelFeature& feature : features) {
    names.push_back(feature.name);
    if (!feature.settled_by.empty()) names.back() += fmt::format(" (give {}= to say what to run)", feature.settled_by);
  }
  throw NotModelled(fmt::format("{} has {}{}", model, fmt::join(names, "; "), advice));
}

std::vector<std::string> model_preset_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_presets()) names.push_back(std::filesystem::path(file.name).stem());
  return names;
}

Model model_named(const std::string& name, Inputs& inputs) {
  const Inputs::Excerpt shape = {"model", "the model's shape",
                                 [](std::string_view bytes) { return needed_part_of_config(plain_text(bytes)); }};
  if (has_extension(name, ".json")) return model_from_config(name, plain_text(inputs.file(name, shape)));
  if (const std::optional<std::string_view> preset = find_embedded(embedded_presets(), lowercase(name) + ".json"))
    return model_from_config(lowercase(name), *preset);
  // A downloaded model is a folder.
  const std::string path = inputs.path_within(name, "config.json");
  if (!inputs.exists(path)) {
    throw InputError(
        "model", fmt::format("unknown model '{}'{} (`attnsim list models` names the presets, or give a config.json)",
                             name, suggestion(name, model_preset_names())));
  }
  return model_from_config(path, plain_text(inputs.file(path, shape)));
}

}  // namespace attnsim
