// Mixtral: a Mistral with experts, weighted by a softmax over the chosen ones.
#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void describe_mixtral(ConfigFields& config, LayerSpec& layer) {
  use_experts(layer, {.count = config.count({"num_experts", "num_local_experts"}),
                      .per_token = config.count({"num_experts_per_tok"}),
                      .size = config.count({"intermediate_size"})});
  layer.names = {
      .router = "block_sparse_moe.gate", .experts = "block_sparse_moe.experts", .gate = "w1", .up = "w3", .down = "w2"};
}

}  // namespace

std::vector<ModelFamily> mixtral_families() {
  return {{"mixtral", describe_mixtral, R"({"num_local_experts": 8, "num_experts_per_tok": 2, "rope_theta": 1e6})",
           R"({"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32, "num_attention_heads": 32,
               "num_key_value_heads": 8, "vocab_size": 32000})"}};
}

}  // namespace attnsim
