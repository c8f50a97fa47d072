// gpt-oss: sinks, a window in every other layer, biases everywhere, and experts with a clamped gate.
#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void describe_gpt_oss(ConfigFields& config, LayerSpec& layer) {
  layer.attention->has_sinks = true;
  use_experts(layer, {.count = config.count({"num_experts", "num_local_experts"}),
                      .per_token = config.count({"num_experts_per_tok", "experts_per_token"}),
                      .size = config.count({"intermediate_size"}),
                      .has_router_bias = true,
                      .interleaves = true});
  layer.has_mlp_bias = true;
  layer.gate_function = ops::GateFunction::kClampedSilu;
  layer.gate_limit = static_cast<float>(config.positive({"swiglu_limit"}, 7));
  constexpr double kAlpha = 1.702;  // The factor inside the gate's sigmoid.
  if (config.number({"swiglu_alpha"}, kAlpha) != kAlpha) layer.add_unmodelled(model_feature::kOtherActivation);
  layer.names.router = "mlp.router";
}

}  // namespace

std::vector<ModelFamily> gpt_oss_families() {
  return {{"gpt_oss", describe_gpt_oss,
           R"({"attention_bias": true, "sliding_window": 128, "sliding_window_pattern": 2, "num_local_experts": 128,
               "experts_per_token": 4, "rope_theta": 1.5e5, "rope_scaling": {"rope_type": "yarn", "factor": 32,
                 "original_max_position_embeddings": 4096, "truncate": false}})"}};
}

}  // namespace attnsim
