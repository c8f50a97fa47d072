#include "kernels/workloads/model/model_attention.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"

namespace attnsim {
namespace {

void add_differences(const AttentionSpec& one, const AttentionSpec& other, std::vector<ModelFeature>& features) {
  const auto span = [](const AttentionSpec& attention) { return std::tie(attention.window, attention.chunk); };
  const auto heads = [](const AttentionSpec& attention) {
    return std::tie(attention.heads, attention.kv_heads, attention.head_dim, attention.v_head_dim);
  };
  if (heads(one) != heads(other)) features.push_back(model_feature::kMixedHeads);
  if (span(one) == span(other)) return;
  std::uint32_t shortest = UINT32_MAX;
  for (const std::uint32_t length : {one.window, one.chunk, other.window, other.chunk})
    shortest = length == 0 ? shortest : std::min(shortest, length);
  const char* what = one.chunk != other.chunk ? "chunked attention" : "a sliding window";
  features.push_back(
      {fmt::format("a mix of layers with and without {}", what), ModelPart::kAttention, "window", shortest});
}

}  // namespace

ModelAttention attention_of_layer(const std::string& model, const AttentionSpec& attention, const Settings& settings) {
  return {.name = model,
          .heads = attention.heads,
          .kv_heads = attention.kv_heads,
          .head_dim = attention.head_dim,
          .v_head_dim = attention.v_head_dim,
          .window = attention.window,
          .chunk = settings.is_given("window") ? 0 : attention.chunk,
          .score_scale = static_cast<float>(attention.score_scale),
          .soft_cap = static_cast<float>(attention.soft_cap),
          .has_sinks = attention.has_sinks,
          .v_is_k = attention.latent.has_value()};
}

AttentionSpec attention_to_run(const Model& model, Settings& settings, std::uint32_t keys) {
  std::vector<Model::Kind> kinds = model.kinds;
  if (settings.has("layer_index")) kinds = {model.kind_of(settings.integer("layer_index"))};
  std::optional<AttentionSpec> first;
  std::vector<ModelFeature> features;
  std::vector<ModelFeature> differences;
  for (const Model::Kind& kind : kinds) {
    features.insert(features.end(), kind.spec.unmodelled.begin(), kind.spec.unmodelled.end());
    if (!kind.spec.attention) continue;
    if (!first) first = kind.spec.attention;
    add_differences(*first, *kind.spec.attention, differences);
  }
  const std::vector<ModelPart> parts = {ModelPart::kAttention, ModelPart::kUnknown};
  const bool does_differ = !unsettled(differences, parts, settings, keys).empty();
  features.insert(features.end(), differences.begin(), differences.end());
  refuse_features(model.name, unsettled(features, parts, settings, keys),
                  does_differ ? ". layer_index= runs the attention of one layer" : "");
  if (!first) throw NotModelled(model.name + " has no softmax attention in that layer");
  return *first;
}

}  // namespace attnsim
