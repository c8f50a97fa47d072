#include "kernels/workloads/layer/layer_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text/text.h"

namespace attnsim {
namespace {

std::string attention_word(const LayerSpec& spec) {
  if (!spec.attention) return "no_attention";
  const std::string cache = spec.attention->shares_cache ? "_shared_cache" : "";
  if (spec.attention->window != 0) return "sliding" + cache;
  return (spec.attention->chunk != 0 ? "chunked" : "full") + cache;
}

std::string mlp_word(const LayerSpec& spec) {
  if (spec.experts) return "experts";
  return spec.mlp_size ? "dense" : "no_mlp";
}

std::string routing_text(const RoutingRule& rule, const ops::Graph& graph) {
  for (const ops::Operation& operation : graph.operations) {
    const auto* product = std::get_if<ops::GroupedProduct>(&operation.work);
    if (product == nullptr) continue;
    std::size_t busiest = 0;
    for (const auto& choices : product->routing->choices_by_expert()) busiest = std::max(busiest, choices.size());
    return fmt::format("; {} routing reaches {}, the busiest with {}", rule.name(), experts_reached(*product->routing),
                       counted(static_cast<std::int64_t>(busiest), "token"));
  }
  return "";
}

std::string plain_name_of(const WeightStorage& storage) {
  if (storage.bits == 16) return "bf16";
  if (storage.type == WeightType::kInt) return fmt::format("int{}", storage.bits);
  return storage.bits == 8 ? "fp8" : "mxfp4";
}

}  // namespace

std::vector<std::string> kind_names(const Model& model) {
  std::set<std::string> attentions;
  std::set<std::string> mlps;
  for (const Model::Kind& kind : model.kinds) {
    attentions.insert(attention_word(kind.spec));
    mlps.insert(mlp_word(kind.spec));
  }
  std::vector<std::string> names;
  for (const Model::Kind& kind : model.kinds) {
    std::string name = attentions.size() > 1 ? attention_word(kind.spec) : mlp_word(kind.spec);
    if (attentions.size() > 1 && mlps.size() > 1) name += "_" + mlp_word(kind.spec);
    if (std::ranges::count(names, name) != 0) name += fmt::format("_{}", kind.layers.front());
    names.push_back(name);
  }
  return names;
}

std::string lengths_line(const SettledKind& kind) {
  return (kind.recipe.attention ? kind.lengths.describe() : fmt::format("batch {}, no attention", kind.lengths.batch)) +
         "\n";
}

std::string mlp_text(const LayerRecipe& recipe, const ops::Graph& graph) {
  const LayerSpec& spec = recipe.spec;
  std::string text = fmt::format("hidden size {}", spec.hidden_size);
  if (spec.mlp_size) text += fmt::format(", MLP {}", *spec.mlp_size);
  if (!spec.experts) return spec.mlp_size ? text : text + ", no MLP";
  const ExpertsSpec& experts = *spec.experts;
  if (experts.shared_size != 0) text += fmt::format(", a shared expert of {}", experts.shared_size);
  return text + fmt::format(", {} of {} of {}{}", experts.per_token, counted(experts.count, "expert"), experts.size,
                            routing_text(recipe.routing, graph));
}

std::string step_lines(const std::string& name, const SettledKind& kind, const ops::Graph& graph) {
  SettledKind unnamed = kind;
  unnamed.lengths.model.clear();
  return fmt::format("\n{} {}: {}  {}", kind.count, name, lengths_line(unnamed), mlp_text(kind.recipe, graph));
}

std::string weights_text(const std::vector<Block>& blocks, const WeightStorage& of_config, const BlockTarget& target) {
  std::vector<std::string> formats;
  const auto note = [&](const WeightStorage& storage) {
    const std::string name = target.name_of_format ? target.name_of_format(storage) : plain_name_of(storage);
    if (std::ranges::count(formats, name) == 0) formats.push_back(name);
  };
  for (const Block& block : blocks) {
    for (const ops::Operation& operation : block.graph.operations) {
      const auto* product = std::get_if<ops::Product>(&operation.work);
      if (product != nullptr && operation.stage != "router") note(product->storage);
      if (const auto* grouped = std::get_if<ops::GroupedProduct>(&operation.work)) note(grouped->storage);
    }
  }
  const std::string text = fmt::format("{} weights", fmt::join(formats, " and "));
  const std::string own = plain_name_of(of_config);
  return of_config.bits == 16 || std::ranges::count(formats, own) != 0
             ? text
             : fmt::format("{}, for the model's {}", text, own);
}

std::string missing_line(const std::vector<std::string>& names) {
  return names.empty() ? "" : fmt::format("\nnot modelled: {}", fmt::join(names, "; "));
}

}  // namespace attnsim
