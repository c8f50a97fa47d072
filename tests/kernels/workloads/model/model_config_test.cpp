#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "kernels/workloads/model/models.h"

namespace attnsim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Model config_with(const std::string& fields) {
  return model_from_config("config.json", R"({"num_attention_heads": 8, "hidden_size": 512, )" + fields + "}");
}
LayerSpec spec_with(const std::string& fields) { return config_with(fields).kinds.front().spec; }
AttentionSpec shape_with(const std::string& fields) { return spec_with(fields).attention.value(); }

std::vector<std::string> features_with(const std::string& fields) {
  std::vector<std::string> names;
  for (const Model::Kind& kind : config_with(fields).kinds) {
    for (const ModelFeature& feature : kind.spec.unmodelled) names.push_back(feature.name);
  }
  return names;
}

/// One letter for each layer: `letter` of its description.
template <typename Letter>
std::string layers_with(const std::string& fields, Letter letter) {
  const Model model = config_with(fields);
  std::string letters;
  for (std::uint32_t index = 0; index < model.layers; ++index) letters += letter(model.kind_of(index).spec);
  return letters;
}

std::string spans_with(const std::string& fields) {
  return layers_with(fields + R"(, "num_hidden_layers": 8)", [](const LayerSpec& layer) {
    if (!layer.attention) return '-';
    if (layer.attention->chunk != 0) return 'c';
    return layer.attention->window != 0 ? 'w' : 'F';
  });
}

TEST(ModelConfig, ReadsALlama) {
  const Model model = config_with(R"("num_key_value_heads": 2, "intermediate_size": 1376, "num_hidden_layers": 4,
      "vocab_size": 1000, "rope_theta": 500000.0, "rms_norm_eps": 1e-06, "hidden_act": "silu", "attention_bias": false,
      "rope_scaling": null, "_limits": [-Infinity,Infinity], "_note": "\"NaN")");
  ASSERT_EQ(model.kinds.size(), 1);
  const LayerSpec& layer = model.kinds.front().spec;
  EXPECT_THAT((std::array{layer.attention->kv_heads, layer.attention->head_dim, *layer.mlp_size, model.layers,
                          model.vocabulary}),
              ElementsAre(2, 64, 1376, 4, 1000));
  EXPECT_EQ(model.rope_theta(), 5e5);
  EXPECT_EQ(layer.norm_epsilon, 1e-6);
  EXPECT_TRUE(layer.unmodelled.empty());
}

TEST(ModelConfig, FollowsDefaultsAndAliases) {
  EXPECT_EQ(shape_with(R"("head_dim": 128)").head_dim, 128);
  EXPECT_EQ(shape_with(R"("head_dim": 0)").head_dim, 64);
  EXPECT_EQ(shape_with(R"("num_key_value_heads": null)").kv_heads, 8);
  EXPECT_EQ(shape_with(R"("num_kv_heads": "4")").kv_heads, 4);
  EXPECT_EQ(shape_with(R"("num_kv_heads": 8, "multi_query": true)").kv_heads, 1);
  EXPECT_EQ(shape_with(R"("head_dim": 192, "v_head_dim": 128)").v_head_dim, 128);
  EXPECT_EQ(config_with(R"("rope_parameters": {"rope_theta": 1e6})").rope_theta(), 1e6);
  EXPECT_EQ(shape_with(R"("text_config": {"num_attention_heads": 2, "hidden_size": 64})").heads, 2);
  EXPECT_TRUE(shape_with(R"("model_type": "qwen2")").has_qkv_bias);
  EXPECT_EQ(shape_with(R"("architectures": ["Qwen3ForCausalLM"])").head_norm, HeadNorm::kLearned);
  EXPECT_EQ(config_with(R"("num_key_value_heads": [2, 4])").kinds.size(), 2);
  EXPECT_EQ(config_with(R"("num_key_value_heads": [2, 2])").kinds.size(), 1);
}

TEST(ModelConfig, EachFamilyPlacesItsWindows) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("sliding_window": 4096)", "wwwwwwww"},
      {R"("sliding_window": 4096, "use_sliding_window": false)", "FFFFFFFF"},
      {R"("model_type": "qwen2", "sliding_window": 4096)", "FFFFFFFF"},
      {R"("model_type": "qwen2", "use_sliding_window": true, "sliding_window": 9, "max_window_layers": 5)", "FFFFFwww"},
      {R"("use_sliding_window": true, "sliding_window": 9, "max_window_layers": 8)", "FFFFFFFF"},
      {R"("hybrid_layer_pattern": [0, 1, 1, 1, 0, 1, 1, 1], "sliding_window": 128)", "FwwwFwww"},
      {R"("sliding_window_pattern": "LLLG", "sliding_window": 128)", "wwwFwwwF"},
      {R"("model_type": "gemma2")", "wFwFwFwF"},
      {R"("model_type": "gemma3_text")", "wwwwwFww"},
      {R"("model_type": "gemma4_text")", "wwwwwFwF"},
      {R"("model_type": "gpt_oss")", "wFwFwFwF"},
      {R"("model_type": "llama4_text")", "cccFcccF"},
      {R"("model_type": "llama4_text", "no_rope_layers": [0, 1, 1, 1, 1, 1, 1, 0])", "FccccccF"},
      {R"("model_type": "qwen3_next")", "---F---F"},
      {R"("model_type": "nemotron_h", "hybrid_override_pattern": "M-M*EM*-")", "---F--F-"}};
  for (const auto& [fields, spans] : cases) EXPECT_EQ(spans_with(fields), spans) << fields;
}

TEST(ModelConfig, EachFamilyPlacesItsExperts) {
  const auto mlps_with = [](const std::string& fields) {
    return layers_with(fields + R"(, "num_hidden_layers": 6)",
                       [](const LayerSpec& layer) { return layer.experts ? 'E' : 'd'; });
  };
  EXPECT_EQ(mlps_with(R"("model_type": "mixtral")"), "EEEEEE");
  EXPECT_EQ(mlps_with(R"("model_type": "deepseek_v3", "n_routed_experts": 8)"), "dddEEE");
  EXPECT_EQ(mlps_with(R"("model_type": "llama4_text", "interleave_moe_layer_step": 2)"), "dEdEdE");
  EXPECT_EQ(mlps_with(R"("model_type": "llama4_text", "moe_layers": [0, 4])"), "EdddEd");
  EXPECT_EQ(mlps_with(R"("model_type": "qwen3_moe", "decoder_sparse_step": 2, "mlp_only_layers": [3])"), "dEdddE");
}

TEST(ModelConfig, Gemma3HasARopeForEachKindOfLayer) {
  for (const std::string rope : {R"("rope_scaling": {"rope_type": "linear", "factor": 8}, "rope_local_base_freq": 500)",
                                 R"("rope_parameters": {"sliding_attention": {"rope_theta": 500}, "full_attention":
                                    {"rope_theta": 1e6, "rope_type": "linear", "factor": 8}})"}) {
    const Model model = config_with(R"("model_type": "gemma3_text", )" + rope);
    EXPECT_DOUBLE_EQ(model.kind_of(0).spec.attention->rope->frequencies(4, 1)[1], 1 / std::sqrt(500));
    EXPECT_DOUBLE_EQ(model.kind_of(5).spec.attention->rope->frequencies(4, 1)[1], 1e-3 / 8);
  }
}

TEST(ModelConfig, SomeRopesDependOnTheLength) {
  const RopeSpec dynamic =
      *shape_with(R"("max_position_embeddings": 100, "rope_scaling": {"type": "dynamic", "factor": 2})").rope;
  EXPECT_DOUBLE_EQ(dynamic.frequencies(4, 100)[1], 0.01);
  // The base grows by (2 x 200 / 100 - 1) to the power of 4 / (4 - 2).
  EXPECT_DOUBLE_EQ(dynamic.frequencies(4, 200)[1], 1 / std::sqrt(9e4));
  const RopeSpec listed = *shape_with(R"("max_position_embeddings": 1000, "original_max_position_embeddings": 10,
      "partial_rotary_factor": 0.5, "rope_scaling": {"type": "longrope", "short_factor": [1, 2], "long_factor": [4, 5]})")
                               .rope;
  EXPECT_THAT(listed.frequencies(8, 10), ElementsAre(1, testing::DoubleEq(0.005)));
  EXPECT_THAT(listed.frequencies(8, 11), ElementsAre(0.25, testing::DoubleEq(0.002)));
  EXPECT_DOUBLE_EQ(listed.amplitude, std::sqrt(3));
}

TEST(ModelConfig, QuantisationSetsTheStorageAndWhatItCovers) {
  const auto quantised = [](const std::string& fields) {
    return config_with(R"("model_type": "llama4_text", "intermediate_size": 8, "quantization_config": {)" + fields +
                       "}");
  };
  EXPECT_EQ(quantised(R"("quant_method": "fp8")").storage, (WeightStorage{.bits = 8, .type = WeightType::kFloat}));
  EXPECT_EQ(quantised(R"("quant_method": "gptq", "bits": 4)").storage, WeightStorage{.bits = 4});
  const Model named = quantised(R"("quant_method": "mxfp4", "modules_to_not_convert": ["model.layers.*.self_attn",
      "feed_forward.shared", "vision_model.model.layers.0.feed_forward", "model.layers.1.feed_forward"])");
  EXPECT_EQ(named.kind_of(0).spec.quantised, QuantisedParts{.attention = false});
  EXPECT_FALSE(named.kind_of(1).spec.quantised.experts);
  const Model matched =
      quantised(R"("quant_method": "compressed-tensors", "ignore": ["re:.*\\d\\.feed_forward.shared_"],
      "config_groups": {"group_0": {"targets": ["Linear"], "weights": {"num_bits": 4, "type": "int"}}})");
  EXPECT_EQ(matched.storage.bits, 4);
  EXPECT_EQ(matched.kind_of(0).spec.quantised, QuantisedParts{.shared_expert = false});
}

TEST(ModelConfig, ALayersOwnFieldsHideTheModels) {
  const std::string fields = R"("num_hidden_layers": 12, "head_dim": 2, "sliding_window": 9, "per_layer_config":
      {"01": {"head_dim": 4}, "10": {"head_dim": 6, "attention_dropout": 0.1}, "11": {"sliding_window": null}})";
  EXPECT_EQ(layers_with(fields, [](const LayerSpec& layer) { return std::to_string(layer.attention->head_dim); }),
            "242222222262");
  EXPECT_EQ(config_with(fields).kind_of(11).spec.attention->window, 0);
  EXPECT_TRUE(features_with(fields).empty());
  EXPECT_THAT(features_with(R"("per_layer_config": {"3": {"skip": ["mlp"]}})"), ElementsAre(HasSubstr("'skip'")));
  EXPECT_THROW(config_with(R"("per_layer_config": {"first": {}})"), InputError);
  EXPECT_THROW(config_with(R"("per_layer_config": {"0": 4})"), InputError);
}

TEST(ModelConfig, Qwen2MoeHasItsWindowsInTheFirstLayers) {
  EXPECT_EQ(spans_with(R"("model_type": "qwen2_moe", "use_sliding_window": true, "sliding_window": 9,
      "max_window_layers": 5)"),
            "wFwFwFFF");
}

TEST(ModelConfig, GptOssMayStateItsGatesFactorButNotChangeIt) {
  EXPECT_TRUE(features_with(R"("model_type": "gpt_oss", "swiglu_alpha": 1.702)").empty());
  EXPECT_FALSE(features_with(R"("model_type": "gpt_oss", "swiglu_alpha": 1)").empty());
}

TEST(ModelConfig, AWrapperDecidesWhetherTheHeadIsTheEmbedding) {
  const std::string text = R"("text_config": {"model_type": "llama", "tie_word_embeddings": true})";
  EXPECT_TRUE(config_with(text).ties_embedding);
  EXPECT_FALSE(config_with(text + R"(, "tie_word_embeddings": false)").ties_embedding);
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
      {R"("rope_scaling": {"type": "folded"})", "a variant of RoPE"},
      {R"("rope_scaling": {"type": "linear", "factor": 2, "fold": 3})", "a variant of RoPE"},
      {R"("model_type": "gemma4_text", "num_hidden_layers": 2, "num_kv_shared_layers": 2)", "another layer's cache"},
      {R"("quantization_config": {"quant_method": "modelopt", "quant_algo": "NVFP4"})", "'nvfp4'"},
      {R"("model_type": "falcon")", "without a gate"},
      {R"("hidden_act": "relu2")", "other than SiLU"},
      {R"("mamba_d_state": 256)", "state-space"},
      {R"("layer_types": ["full_attention", "folded"])", "'folded'"},
      {R"("compress_ratios": [0, 4])", "compressed attention"},
      {R"("block_configs": [{"attention": {"no_op": true}}])", "different heads"},
      {R"("quantization_config": {"kv_cache_scheme": {"num_bits": 8}})", "a quantised cache"},
      {R"("quantization_config": {"bits": 4}, "text_config": {"model_type": "llama"})", "quantised weights"}};
  for (const auto& [fields, name] : cases) EXPECT_THAT(features_with(fields), ::testing::Contains(HasSubstr(name)));
}

TEST(ModelConfig, LatentAttentionHasOneCompressedHead) {
  const AttentionSpec latent = shape_with(R"("kv_lora_rank": 512, "qk_rope_head_dim": 64)");
  EXPECT_THAT((std::array{latent.kv_heads, latent.head_dim, latent.v_head_dim}), ElementsAre(1, 576, 512));
}

TEST(ModelConfig, TheNeededPartReadsToTheSameModel) {
  const std::string whole = R"({"_name_or_path": "/home/me", "tie_word_embeddings": false, "quantization_config":
      {"calibrated_on": "/home/me", "quant_method": "fp8", "ignored_layers": ["mlp"]}, "text_config": {
      "model_type": "gemma2", "_name_or_path": "/home/me", "hidden_size": 640, "sliding_window": null,
      "max_position_embeddings": 64, "rope_scaling": {"type": "dynamic", "factor": 2}}})";
  const std::string needed = needed_part_of_config(whole);
  EXPECT_THAT(needed, ::testing::Not(HasSubstr("/home/me")));
  const Model model = model_from_config("config.json", needed);
  ASSERT_EQ(model.kinds.size(), 1);
  EXPECT_TRUE(model.kinds.front().spec == model_from_config("config.json", whole).kinds.front().spec);
  EXPECT_THAT((std::array{model.layers, model.storage.bits}), ElementsAre(26, 8));
  EXPECT_FALSE(model.ties_embedding);
}

TEST(ModelConfig, ANestedConfigHasTheDefaultsOfItsType) {
  const AttentionSpec gemma = shape_with(R"("text_config": {"model_type": "gemma3_text", "hidden_size": 2560})");
  EXPECT_THAT((std::array{gemma.heads, gemma.kv_heads, gemma.head_dim}), ElementsAre(8, 4, 256));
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
