#include "kernels/attention/model_config.h"

#include <gmock/gmock.h>

#include "models/common/error.h"

namespace attnsim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ModelShape shape_with(const std::string& fields) {
  return model_from_config("config.json", R"({"num_attention_heads": 8, "hidden_size": 512, )" + fields + "}");
}

TEST(ModelConfig, ReadsALlama) {
  const ModelShape shape = shape_with(R"("num_key_value_heads": 2, "intermediate_size": 1376, "num_hidden_layers": 4,
      "vocab_size": 1000, "rope_theta": 500000.0, "rms_norm_eps": 1e-06, "hidden_act": "silu", "attention_bias": false,
      "rope_scaling": null, "time_step_limit": [-Infinity,Infinity], "note": "\"NaN")");
  EXPECT_THAT((std::array{shape.kv_heads, shape.head_dim, shape.mlp_size, shape.layers, shape.vocabulary}),
              ElementsAre(2, 64, 1376, 4, 1000));
  EXPECT_EQ(shape.rope_theta, 5e5);
  EXPECT_EQ(shape.norm_epsilon, 1e-6);
  EXPECT_THAT(shape.unmodelled, ElementsAre());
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
  EXPECT_THAT(mixed.unmodelled, ElementsAre(HasSubstr("several kinds")));
  EXPECT_THAT(shape_with(R"("num_key_value_heads": [2, 4])").unmodelled, ElementsAre(HasSubstr("several kinds")));
  EXPECT_THAT(shape_with(R"("num_key_value_heads": [2, 2])").unmodelled, ElementsAre());
}

TEST(ModelConfig, NamesWhatTheLayerLacks) {
  const ModelShape experts =
      shape_with(R"("num_local_experts": 8, "num_experts_per_tok": 2, "intermediate_size": 100)");
  EXPECT_EQ(experts.mlp_size, 200);
  EXPECT_THAT(experts.unmodelled, ElementsAre(HasSubstr("experts")));
  const ModelShape latent = shape_with(R"("kv_lora_rank": 512, "qk_rope_head_dim": 64)");
  EXPECT_THAT((std::array{latent.kv_heads, latent.head_dim, latent.v_head_dim}), ElementsAre(1, 576, 512));
  EXPECT_THAT(latent.unmodelled, ElementsAre(HasSubstr("latent")));
  EXPECT_THAT(shape_with(R"("model_type": "qwen2")").unmodelled, ElementsAre(HasSubstr("biases")));
  EXPECT_THAT(shape_with(R"("model_type": "qwen3")").unmodelled, ElementsAre(HasSubstr("extra norms")));
}

TEST(ModelConfig, NamesAnUngatedMlpAndRecurrentLayers) {
  EXPECT_THAT(shape_with(R"("model_type": "falcon")").unmodelled, ElementsAre(HasSubstr("without a gate")));
  EXPECT_THAT(shape_with(R"("model_type": "falcon_h1", "mamba_d_state": 256)").unmodelled,
              ElementsAre(HasSubstr("state-space")));
}

TEST(ModelConfig, SharedExpertsWidenTheMlp) {
  EXPECT_EQ(shape_with(R"("num_experts_per_tok": 1, "intermediate_size": 100, "intermediate_size_mlp": 200)").mlp_size,
            200);
  EXPECT_EQ(
      shape_with(R"("moe_topk": [8, 8], "num_shared_expert": [1, 1], "moe_intermediate_size": [10, 10])").mlp_size, 90);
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
