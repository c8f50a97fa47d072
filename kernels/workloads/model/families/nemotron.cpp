// NVIDIA's Nemotrons. One that a search has pruned lists each layer's heads and MLP. In Nemotron-H a layer is a
// state-space model, an MLP, experts or attention, and only the last of these is modelled.
#include <algorithm>

#include "base/arithmetic.h"
#include "base/text/text.h"
#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void describe_pruned_nemotron(ConfigFields& config, LayerSpec& layer) {
  ConfigFields block = config.part("block_configs");
  ConfigFields attention = block.part("attention");
  ConfigFields mlp = block.part("ffn");
  const std::uint32_t group = attention.count({"n_heads_in_group"});
  if (group != 0) layer.attention->kv_heads = std::max(layer.attention->heads / group, 1U);
  if (attention.is_set({"no_op"})) layer.attention.reset();
  if (mlp.has("ffn_mult")) {
    const double size = std::min(2 * mlp.number({"ffn_mult"}, 0) * layer.hidden_size / 3, 1e9);
    layer.mlp_size = round_up(static_cast<std::uint32_t>(size), 256U);
  }
  if (mlp.is_set({"no_op"})) layer.mlp_size.reset();
  for (ConfigFields* part : {&attention, &mlp}) {
    for (const std::string& name : part->others()) {
      if (part->is_set({name}))
        layer.add_unmodelled({"'" + printable(name) + "' in its block_configs", ModelPart::kAttention});
    }
  }
}

void describe_nemotron_h(ConfigFields& config, LayerSpec& layer) {
  config.accept(
      "mamba_* use_mamba_kernels ssm_* conv_* use_conv_bias time_step_* chunk_size expand n_groups moe_* *expert* "
      "n_group topk_group norm_topk_prob routed_scaling_factor");
  const std::string pattern = config.text({"hybrid_override_pattern"});
  const char mixer = config.layer() < pattern.size() ? pattern[config.layer()] : 'm';
  std::erase(layer.unmodelled, model_feature::kOtherActivation);
  layer.attention->rope.reset();
  layer.names = {.attention_norm = "norm", .attention = "mixer"};
  layer.mlp_size.reset();
  if (mixer == '*') return;
  if (mixer == 'm') return make_recurrent(layer);
  layer.attention.reset();
  layer.add_unmodelled(
      {"layers that are an MLP or experts without a gate, beside state-space ones", ModelPart::kLayer});
}

}  // namespace

std::vector<ModelFamily> nemotron_families() {
  return {{"nemotron-nas", describe_pruned_nemotron}, {"nemotron_h", describe_nemotron_h}};
}

}  // namespace attnsim
