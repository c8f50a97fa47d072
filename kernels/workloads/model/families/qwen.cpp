// Qwen2 has biases on its queries, keys and values, and Qwen3 norms instead. Qwen3-Next and Qwen3.5 have linear
// attention in most layers, and in the rest a gate on attention's output.
#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void read_qwen_experts(ConfigFields& config, LayerSpec& layer) {
  const ExpertsSpec experts = {.count = config.count({"num_local_experts", "num_experts"}),
                               .per_token = config.count({"num_experts_per_tok"}),
                               .size = config.count({"moe_intermediate_size"}),
                               .shared_size = config.count({"shared_expert_intermediate_size"}),
                               .gates_shared = true,
                               .normalises = config.is_set({"norm_topk_prob"})};
  const std::uint32_t step = config.count({"decoder_sparse_step"});
  const bool is_dense = config.lists_layer("mlp_only_layers") || (step > 1 && (config.layer() + 1) % step != 0);
  if (!is_dense) use_experts(layer, experts);
  layer.names.shared_expert = "mlp.shared_expert";
}

void describe_qwen2(ConfigFields& config, LayerSpec& layer) {
  layer.attention->has_qkv_bias = !config.is_false("qkv_bias");
  layer.attention->has_output_bias = false;
  read_qwen_experts(config, layer);
}

void describe_qwen2_moe(ConfigFields& config, LayerSpec& layer) {
  describe_qwen2(config, layer);
  // Unlike Qwen2, this type has its windows below max_window_layers, in every other layer.
  if (config.has("layer_types") || !config.is_set({"use_sliding_window"})) return;
  const bool is_sliding = config.layer() % 2 == 0 && config.layer() < config.count({"max_window_layers"});
  layer.attention->window = is_sliding ? config.count({"sliding_window"}) : 0;
}

void describe_qwen3(ConfigFields& config, LayerSpec& layer) {
  layer.attention->head_norm = HeadNorm::kLearned;
  read_qwen_experts(config, layer);
}

void describe_qwen3_moe(ConfigFields& config, LayerSpec& layer) {
  describe_qwen3(config, layer);
  // This type ignores max_window_layers.
  if (config.is_set({"use_sliding_window"})) layer.attention->window = config.count({"sliding_window"});
}

void describe_qwen3_next(ConfigFields& config, LayerSpec& layer) {
  describe_qwen3(config, layer);
  layer.attention->has_output_gate = !config.is_false("attn_output_gate");
  layer.gain_offset = 1;
  config.accept("linear_* mamba_ssm_dtype");
  const std::uint32_t interval = config.count({"full_attention_interval"});
  if (!config.has("layer_types") && interval > 1 && (config.layer() + 1) % interval != 0) make_recurrent(layer);
}

}  // namespace

std::vector<ModelFamily> qwen_families() {
  constexpr std::string_view kDense = R"({"rms_norm_eps": 1e-6, "use_sliding_window": false})";
  return {{"qwen2 mimo", describe_qwen2, kDense},
          {"qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text qwen2_5_omni_text", describe_qwen2,
           R"({"use_sliding_window": false, "rope_theta": 1e6})"},
          {"qwen2_moe", describe_qwen2_moe,
           R"({"rms_norm_eps": 1e-6, "use_sliding_window": false, "num_experts": 60, "num_experts_per_tok": 4,
               "moe_intermediate_size": 1408, "shared_expert_intermediate_size": 5632, "max_window_layers": 28})"},
          {"qwen3", describe_qwen3, kDense},
          {"qwen3_vl qwen3_vl_text", describe_qwen3,
           R"({"rms_norm_eps": 1e-6, "use_sliding_window": false, "rope_theta": 5e5})"},
          {"qwen3_moe", describe_qwen3_moe,
           R"({"rms_norm_eps": 1e-6, "use_sliding_window": false, "num_experts": 128, "num_experts_per_tok": 8,
               "moe_intermediate_size": 768})"},
          {"qwen3_vl_moe qwen3_vl_moe_text", describe_qwen3,
           R"({"rms_norm_eps": 1e-6, "use_sliding_window": false, "norm_topk_prob": true, "rope_theta": 5e5})"},
          {"qwen3_next qwen3_5 qwen3_5_text qwen3_5_moe qwen3_5_moe_text", describe_qwen3_next,
           R"({"rms_norm_eps": 1e-6, "use_sliding_window": false, "norm_topk_prob": true,
               "partial_rotary_factor": 0.25, "full_attention_interval": 4})"}};
}

}  // namespace attnsim
