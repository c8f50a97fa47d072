// Gemma has GeLU, and gains of 1 + weight. Gemma 2 adds norms after attention and the MLP, and windows in some layers.
// Gemma 3 adds norms of the queries and keys. Gemma 4 has plain gains again, wider heads in the layers without a
// window, and may have experts beside the MLP. Its small models have an embedding for each layer, and their last layers
// read the caches of earlier ones.
#include <algorithm>

#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void describe_gemma(ConfigFields& /*config*/, LayerSpec& layer) { layer.gain_offset = 1; }

void describe_gemma2(ConfigFields& config, LayerSpec& layer) {
  describe_gemma(config, layer);
  layer.has_post_norms = true;
}

void describe_gemma3(ConfigFields& config, LayerSpec& layer) {
  describe_gemma2(config, layer);
  AttentionSpec& attention = *layer.attention;
  attention.head_norm = HeadNorm::kLearned;
  attention.soft_cap = 0;  // Its config has the field, and its attention ignores it.
  const bool has_local_rope = config.part("rope_parameters").has("sliding_attention");
  const double local_theta = config.positive({"rope_local_base_freq"}, 1e4);
  if (attention.window != 0 && !has_local_rope) attention.rope = RopeSpec{.theta = local_theta};
}

void read_small_gemma4(ConfigFields& config, LayerSpec& layer) {
  if (const std::uint32_t size = config.count({"hidden_size_per_layer_input"}); size != 0)
    layer.embedding = {size, config.count({"vocab_size_per_layer_input"})};
  const std::uint32_t layers = config.count({"num_hidden_layers"});
  // With no layer to fill the caches, the field stays not understood.
  if (ConfigFields(config).count({"num_kv_shared_layers"}) >= layers) return;
  layer.attention->shares_cache = config.layer() >= layers - config.count({"num_kv_shared_layers"});
  if (config.is_set({"use_double_wide_mlp"}) && layer.attention->shares_cache)
    layer.mlp_size = std::min<std::uint32_t>(2 * layer.mlp_size.value_or(0), INT32_MAX);
}

void describe_gemma4(ConfigFields& config, LayerSpec& layer) {
  layer.has_post_norms = true;
  layer.has_output_scale = true;
  AttentionSpec& attention = *layer.attention;
  attention.head_norm = HeadNorm::kLearned;
  attention.norms_values = true;
  attention.score_scale = 1;
  // Only images are attended both ways.
  if (ConfigFields(config).text({"use_bidirectional_attention"}) == "vision") config.accept("use_bidirectional_*");

  const std::uint32_t global_dim = config.count({"global_head_dim"});
  const std::uint32_t global_kv_heads = config.count({"num_global_key_value_heads"});
  const bool has_one_projection = config.is_set({"attention_k_eq_v"});
  if (attention.window == 0 || config.layer() + 1 == config.count({"num_hidden_layers"})) {
    attention.window = 0;
    read_rope(config, "full_attention", layer);
    attention.projects_values = !has_one_projection;
    // transformers saves these two as per_layer_config, and then ignores them.
    if (!config.has("per_layer_config")) {
      if (global_dim != 0) attention.head_dim = global_dim;
      if (has_one_projection && global_kv_heads != 0) attention.kv_heads = global_kv_heads;
    }
  }

  const ExpertsSpec experts = {.count = config.count({"num_experts"}),
                               .per_token = config.count({"top_k_experts"}),
                               .size = config.count({"moe_intermediate_size", "expert_intermediate_size"})};
  if (config.is_set({"enable_moe_block"})) layer.experts = experts;
  layer.names = {.router = "router.proj", .experts = "experts"};
  read_small_gemma4(config, layer);
}

}  // namespace

std::vector<ModelFamily> gemma_families() {
  return {{"gemma", describe_gemma,
           R"({"hidden_act": "gelu_pytorch_tanh", "rms_norm_eps": 1e-6, "tie_word_embeddings": true})",
           R"({"hidden_size": 3072, "intermediate_size": 24576, "num_hidden_layers": 28, "num_attention_heads": 16,
               "num_key_value_heads": 16, "head_dim": 256, "vocab_size": 256000})"},
          {"gemma2", describe_gemma2,
           R"({"hidden_activation": "gelu_pytorch_tanh", "rms_norm_eps": 1e-6, "tie_word_embeddings": true,
               "sliding_window": 4096, "sliding_window_pattern": 2, "query_pre_attn_scalar": 256,
               "attn_logit_softcapping": 50})",
           R"({"hidden_size": 2304, "intermediate_size": 9216, "num_hidden_layers": 26, "num_attention_heads": 8,
               "num_key_value_heads": 4, "head_dim": 256, "vocab_size": 256000})"},
          {"gemma3 gemma3_text", describe_gemma3,
           R"({"hidden_activation": "gelu_pytorch_tanh", "rms_norm_eps": 1e-6, "tie_word_embeddings": true,
               "sliding_window": 4096, "sliding_window_pattern": 6, "query_pre_attn_scalar": 256, "rope_theta": 1e6})",
           R"({"hidden_size": 2304, "intermediate_size": 9216, "num_hidden_layers": 26, "num_attention_heads": 8,
               "num_key_value_heads": 4, "head_dim": 256, "vocab_size": 262208})"},
          {"gemma4 gemma4_text gemma4_unified gemma4_unified_text", describe_gemma4,
           R"({"hidden_activation": "gelu_pytorch_tanh", "rms_norm_eps": 1e-6, "tie_word_embeddings": true,
               "sliding_window": 512, "sliding_window_pattern": 6, "global_head_dim": 512,
               "vocab_size_per_layer_input": 262144, "rope_parameters": {
                 "sliding_attention": {"rope_theta": 1e4},
                 "full_attention": {"rope_type": "proportional", "partial_rotary_factor": 0.25, "rope_theta": 1e6}}})",
           R"({"hidden_size": 2304, "intermediate_size": 9216, "num_hidden_layers": 30, "num_attention_heads": 8,
               "num_key_value_heads": 4, "head_dim": 256, "vocab_size": 262144})"}};
}

}  // namespace attnsim
