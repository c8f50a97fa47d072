#include "kernels/workloads/model/model_config.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace attnsim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ModelShape shape_with(const std::string& fields) {
  return model_from_config("config.json", R"({"num_attention_heads": 8, "hidden_size": 512, )" + fields + "}");
}

std::vector<std::string> features_of(const ModelShape& shape) {
  std::vector<std::string> names;
  for (const ModelFeature& feature : shape.features) names.push_back(feature.name);
  return names;
}

std::vector<std::string> features_with(const std::string& fields) { return features_of(shape_with(fields)); }

TEST(ModelConfig, ReadsALlama) {
  const ModelShape shape = shape_with(R"("num_key_value_heads": 2, "intermediate_size": 1376, "num_hidden_layers": 4,
      "vocab_size": 1000, "rope_theta": 500000.0, "rms_norm_eps": 1e-06, "hidden_act": "silu", "attention_bias": false,
      "rope_scaling": null, "_limits": [-Infinity,Infinity], "_note": "\"NaN")");
  EXPECT_THAT((std::array{shape.kv_heads, shape.head_dim, shape.mlp_size, shape.layers, shape.vocabulary}),
              ElementsAre(2, 64, 1376, 4, 1000));
  EXPECT_EQ(shape.rope_theta, 5e5);
  EXPECT_EQ(shape.norm_epsilon, 1e-6);
  EXPECT_THAT(features_of(shape), ElementsAre());
}

TEST(ModelConfig, FollowsDefaultsAndAliases) {
  EXPECT_EQ(shape_with(R"("head_dim": 128)").head_dim, 128);
  EXPECT_EQ(shape_with(R"("head_dim": 0)").head_dim, 64);
  EXPECT_EQ(shape_with(R"("num_key_value_heads": null)").kv_heads, 8);
  EXPECT_EQ(shape_with(R"("num_kv_heads": "4")").kv_heads, 4);
  EXPECT_EQ(shape_with(R"("num_kv_heads": 8, "multi_query": true)").kv_heads, 1);
  EXPECT_EQ(shape_with(R"("sliding_window": 4096)").window, 4096);
  EXPECT_EQ(shape_with(R"("sliding_window": 4096, "use_sliding_window": false)").window, 0);
  EXPECT_EQ(shape_with(R"("rope_parameters": {"rope_theta": 1e6})").rope_theta, 1e6);
  EXPECT_EQ(shape_with(R"("text_config": {"num_attention_heads": 2, "hidden_size": 64})").heads, 2);
}

TEST(ModelConfig, ValuesMayBeNarrowerThanKeys) {
  EXPECT_EQ(shape_with(R"("head_dim": 192, "v_head_dim": 128)").v_head_dim, 128);
}

TEST(ModelConfig, AWindowThatStartsPastTheLastLayerIsNone) {
  const std::string window = R"("use_sliding_window": true, "sliding_window": 4096, "num_hidden_layers": 28, )";
  EXPECT_EQ(shape_with(window + R"("max_window_layers": 28)").window, 0);
  const ModelShape mixed = shape_with(window + R"("max_window_layers": 21)");
  EXPECT_EQ(mixed.window, 4096);
  EXPECT_THAT(features_of(mixed), ElementsAre(HasSubstr("with and without a sliding window")));
  EXPECT_THAT(features_with(R"("num_key_value_heads": [2, 4])"), ElementsAre(HasSubstr("different heads")));
  EXPECT_THAT(features_with(R"("num_key_value_heads": [2, 2])"), ElementsAre());
}

TEST(ModelConfig, FieldsThatChangeNothingAskForNothing) {
  EXPECT_THAT(features_with(R"("_name_or_path": "a/b", "architectures": ["Phi3ForCausalLM"], "attention_dropout": 0.1,
      "auto_map": {"AutoConfig": "x"}, "bos_token_id": 1, "eos_token_id": [2, 3], "embd_pdrop": 0.0, "use_cache": true,
      "initializer_range": 0.02, "original_max_position_embeddings": 4096, "tie_word_embeddings": true, "new": null,
      "torch_dtype": "float16", "transformers_version": "4.40", "pretraining_tp": 1, "mlp_bias": false, "top_k": 50,
      "layer_types": ["full_attention"], "max_window_layers": 28, "use_sliding_window": false, "num_experts": 0,
      "residual_multiplier": 1.0, "query_pre_attn_scalar": 64, "quantization_config": {})"),
              ElementsAre());
}

TEST(ModelConfig, NamesWhatTheLayerLacks) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("num_local_experts": 8, "num_experts_per_tok": 2)", "experts"},
      {R"("top_k_experts": 8)", "experts"},
      {R"("model_type": "qwen2")", "biases"},
      {R"("architectures": ["Qwen3ForCausalLM"])", "extra norms"},
      {R"("model_type": "falcon")", "without a gate"},
      {R"("hidden_act": "gelu")", "other than SiLU"},
      {R"("mamba_d_state": 256)", "state-space"},
      {R"("hybrid_layer_pattern": [0, 1], "sliding_window": 128)", "with and without a sliding window"},
      {R"("layer_types": ["full_attention", "folded"])", "'folded'"},
      {R"("compress_ratios": [0, 4])", "compressed attention"},
      {R"("block_configs": [{"attention": {"no_op": true}}])", "different heads"},
      {R"("quantization_config": {"kv_cache_scheme": {"num_bits": 8}})", "a quantised cache"},
      {R"("quantization_config": {"bits": 4}, "text_config": {"model_type": "llama"})", "quantised weights"}};
  for (const auto& [fields, name] : cases) EXPECT_THAT(features_with(fields), ::testing::Contains(HasSubstr(name)));
}

TEST(ModelConfig, LatentAttentionHasOneCompressedHead) {
  const ModelShape latent = shape_with(R"("kv_lora_rank": 512, "qk_rope_head_dim": 64)");
  EXPECT_THAT((std::array{latent.kv_heads, latent.head_dim, latent.v_head_dim}), ElementsAre(1, 576, 512));
}

TEST(ModelConfig, TheNeededPartReadsToTheSameModel) {
  const std::string whole = R"({"_name_or_path": "/home/me", "quantization_config": {"calibrated_on": "/home/me"},
      "text_config": {"model_type": "gemma2", "_name_or_path": "/home/me", "hidden_size": 640, "sliding_window": null}})";
  const std::string needed = needed_part_of_config(whole);
  EXPECT_THAT(needed, ::testing::Not(HasSubstr("/home/me")));
  const ModelShape shape = model_from_config("config.json", needed);
  EXPECT_THAT((std::array{shape.hidden_size, shape.heads, shape.head_dim, shape.window}), ElementsAre(640, 8, 256, 0));
  EXPECT_EQ(shape.features, model_from_config("config.json", whole).features);
}

TEST(ModelConfig, ANestedConfigHasTheDefaultsOfItsType) {
  const ModelShape gemma = shape_with(R"("text_config": {"model_type": "gemma3_text", "hidden_size": 2560})");
  EXPECT_THAT((std::array{gemma.hidden_size, gemma.heads, gemma.kv_heads, gemma.head_dim}),
              ElementsAre(2560, 8, 4, 256));
  EXPECT_EQ(shape_with(R"("text_config": {"model_type": "mistral", "sliding_window": null})").window, 0);
  EXPECT_EQ(shape_with(R"("model_type": "gemma3_text")").head_dim, 64);
}

TEST(ModelConfig, SaysWhatIsWrong) {
  for (const auto& [fields, cause] :
       {std::pair(R"("head_dim": -1)", "head_dim in config.json"),
        std::pair(R"("rope_theta": "high")", "rope_theta in config.json"), std::pair("\n\"open", "line 2")}) {
    const std::string text = fields;
    EXPECT_THAT([&] { shape_with(text); }, ::testing::ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace attnsim
