// Llama 4. Its layers with RoPE attend within chunks. The others attend to all, with queries that grow with the
// position. A token's expert is weighted by a sigmoid, on the way in, and there is a shared expert.
#include <algorithm>

#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void describe_llama4_attention(ConfigFields& config, AttentionSpec& attention) {
  const std::uint32_t chunk = config.count({"attention_chunk_size"});
  const QueryTemperature temperature = {config.number({"attn_scale"}, 0), std::max(config.count({"floor_scale"}), 1U),
                                        1};
  const bool is_tuned = config.is_set({"attn_temperature_tuning"});
  if (!attention.rope) {
    attention.head_norm = HeadNorm::kNone;
    if (is_tuned) attention.temperature = temperature;
    return;
  }
  attention.rope->pairs_neighbours = true;
  if (!config.has("layer_types")) attention.chunk = chunk;
  if (attention.head_norm == HeadNorm::kNone) return;
  // The norm comes after RoPE. Without gains that is the same as before it, except that it undoes any amplitude.
  attention.head_norm = HeadNorm::kWithoutGains;
  attention.rope->amplitude = 1;
}

void describe_llama4(ConfigFields& config, LayerSpec& layer) {
  describe_llama4_attention(config, *layer.attention);
  const std::uint32_t size = config.count({"intermediate_size"});
  const ExpertsSpec experts = {.count = config.count({"num_local_experts"}),
                               .per_token = config.count({"num_experts_per_tok"}),
                               .size = size,
                               .shared_size = size,
                               .scoring = ops::Scoring::kSigmoid,
                               .normalises = false,
                               .weights_inputs = true};
  layer.mlp_size = config.count({"intermediate_size_mlp"});
  const std::uint32_t step = std::max(config.count({"interleave_moe_layer_step"}), 1U);
  if (config.has("moe_layers") ? config.lists_layer("moe_layers") : (config.layer() + 1) % step == 0)
    use_experts(layer, experts);
  config.accept("for_llm_compressor");
  layer.names = {.mlp = "feed_forward",
                 .router = "feed_forward.router",
                 .experts = "feed_forward.experts",
                 .shared_expert = "feed_forward.shared_expert"};
}

}  // namespace

std::vector<ModelFamily> llama4_families() {
  return {{"llama4 llama4_text", describe_llama4,
           R"({"rope_theta": 5e5, "use_qk_norm": true, "no_rope_layer_interval": 4, "attention_chunk_size": 8192,
               "attn_temperature_tuning": true, "floor_scale": 8192, "attn_scale": 0.1, "num_local_experts": 16,
               "num_experts_per_tok": 1, "intermediate_size_mlp": 16384})",
           R"({"hidden_size": 5120, "intermediate_size": 8192, "num_hidden_layers": 48, "num_attention_heads": 40,
               "num_key_value_heads": 8, "head_dim": 128, "vocab_size": 202048})"}};
}

}  // namespace attnsim
