// DeepSeek-V2 and V3, and Kimi-K2: latent attention, some dense layers, and then many small experts beside shared ones.
// GLM-4.7-Flash is the same, and GLM-4.5 has those experts with ordinary attention.
#include <algorithm>

#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void read_deepseek_experts(ConfigFields& config, LayerSpec& layer) {
  const std::string scoring = config.text({"scoring_func"});
  const std::string method = config.text({"topk_method"});
  const std::uint32_t size = config.count({"moe_intermediate_size"});
  const std::uint64_t shared_size = std::uint64_t{size} * config.count({"n_shared_experts"});
  ExpertsSpec experts = {.count = config.count({"n_routed_experts", "num_local_experts"}),
                         .per_token = config.count({"num_experts_per_tok"}),
                         .size = size,
                         .shared_size = static_cast<std::uint32_t>(std::min<std::uint64_t>(shared_size, INT32_MAX)),
                         .scoring = scoring == "sigmoid" ? ops::Scoring::kSigmoid : ops::Scoring::kSoftmax,
                         .normalises = config.is_set({"norm_topk_prob"}),
                         .scale = config.positive({"routed_scaling_factor"}, 1),
                         .selection = {config.count({"n_group"}), config.count({"topk_group"})}};
  if (method == "greedy") experts.selection = {};
  if (method == "noaux_tc") {
    experts.selection.scores_of_group = 2;
    experts.selection.has_bias = true;
  }
  if (!matches_any("sigmoid softmax", scoring) || !matches_any("greedy group_limited_greedy noaux_tc", method))
    layer.add_unmodelled(model_feature::kOtherExperts);
  const std::uint32_t period = std::max(config.count({"moe_layer_freq"}), 1U);
  const bool is_in_pattern = config.layer() >= config.count({"first_k_dense_replace"}) && config.layer() % period == 0;
  const std::string listed = config.text({"mlp_layer_types"});
  if (listed.empty() ? is_in_pattern : listed != "dense") use_experts(layer, experts);
  if (!listed.empty() && !matches_any("dense sparse", listed)) layer.add_unmodelled(model_feature::kOtherExperts);
}

void describe_deepseek(ConfigFields& config, LayerSpec& layer) {
  AttentionSpec& attention = *layer.attention;
  if (attention.latent && attention.rope) {
    attention.rope->pairs_neighbours = !config.is_false("rope_interleave");
    attention.score_scale *= attention.rope->score_factor;
  }
  read_deepseek_experts(config, layer);
}

void describe_glm4_moe(ConfigFields& config, LayerSpec& layer) {
  layer.attention->has_output_bias = false;
  read_deepseek_experts(config, layer);
}

}  // namespace

std::vector<ModelFamily> deepseek_families() {
  return {{"deepseek deepseek_v2", describe_deepseek,
           R"({"rms_norm_eps": 1e-6, "scoring_func": "softmax", "topk_method": "greedy"})"},
          {"deepseek_v3 deepseek_v32 kimi_k2 glm_moe_dsa", describe_deepseek,
           R"({"rms_norm_eps": 1e-6, "scoring_func": "sigmoid", "topk_method": "noaux_tc", "norm_topk_prob": true,
               "routed_scaling_factor": 2.5, "n_group": 8, "topk_group": 4, "n_shared_experts": 1,
               "first_k_dense_replace": 3})"},
          {"glm4_moe_lite", describe_deepseek,
           R"({"scoring_func": "sigmoid", "topk_method": "noaux_tc", "norm_topk_prob": true, "n_shared_experts": 1,
               "routed_scaling_factor": 1.8, "first_k_dense_replace": 1})"},
          {"glm4_moe", describe_glm4_moe,
           R"({"scoring_func": "sigmoid", "topk_method": "noaux_tc", "norm_topk_prob": true, "n_shared_experts": 1,
               "first_k_dense_replace": 1, "partial_rotary_factor": 0.5})"}};
}

}  // namespace attnsim
