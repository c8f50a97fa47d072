// Which models run, and what is said of those that do not.
#include <fmt/core.h>

#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

class Model : public testing::Test {
 protected:
  /// The keys for a small model with these fields beside its sizes.
  std::string with(const std::string& fields) const {
    const std::string sizes = R"("num_attention_heads": 2, "hidden_size": 128, "num_hidden_layers": 4)";
    const std::string config = fmt::format(R"({{{}, "intermediate_size": 128, {}}})", sizes, fields);
    return "--timing-only kv_len=100 model=" + folder_.write("config.json", config);
  }
  std::string layer_with(const std::string& fields) const { return "chip=h100 kernel=layer " + with(fields); }
  std::string attention_with(const std::string& fields) const { return "kernel=flash_decode " + with(fields); }

  TempDir folder_;
};

const std::string kExperts = R"("model_type": "mixtral", "num_local_experts": 8, "num_experts_per_tok": 2)";
const std::string kQuantised = R"("model_type": "qwen3", "quantization_config": {"quant_method": "fp8"})";
const std::string kMixed = R"("sliding_window": 64, "layer_types": ["sliding_attention", "full_attention"])";

TEST_F(Model, ALayerNamesAllThatItLacks) {
  const CliResult run = attempt_keys(layer_with(kExperts + "," + kMixed + R"(, "quantization_config": {"bits": 4})"));
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.out, "");
  for (const char* name : {"experts", "sliding window (give window=", "quantised weights (give weight_bits="})
    EXPECT_THAT(run.err, HasSubstr(name));
}

TEST_F(Model, AnUnknownTypeOrFieldStopsEveryKernel) {
  expect_refused_keys(attention_with(R"("model_type": "new_model")"), 3, "the model type 'new_model'");
  expect_refused_keys(layer_with(R"("model_type": "llama", "new_field": 2)"), 3, "unknown effect: new_field");
  expect_refused_keys("model=" + folder_.write("c.json", R"({"model_type": "mamba", "d_model": 64})"), 3, "'mamba'");
}

TEST_F(Model, AttentionRunsWhateverTheRestOfTheLayerIs) {
  const nlohmann::json plain = run_keys(attention_with(R"("model_type": "llama")"));
  for (const std::string& fields : {kExperts, kQuantised, std::string(R"("residual_multiplier": 0.22)"),
                                    std::string(R"("layer_types": ["linear_attention", "full_attention"])")}) {
    EXPECT_EQ(run_keys(attention_with(fields))["cycles"], plain["cycles"]) << fields;
    EXPECT_EQ(attempt_keys(layer_with(fields)).status, 3) << fields;
  }
}

TEST_F(Model, AttentionThatDiffersIsRefused) {
  expect_refused_keys(attention_with(R"("attn_logit_softcapping": 50)"), 3, "soft-capping");
  expect_refused_keys(attention_with(R"("attention_multiplier": 0.0078125)"), 3, "multiplier");
  EXPECT_EQ(attempt_keys(attention_with(R"("attention_multiplier": 0.125)")).status, 0);
}

TEST_F(Model, ASpanMattersOnlyToLongerSequences) {
  for (const std::string& fields :
       {kMixed, std::string(R"("attention_chunk_size": 64)"), std::string(R"("index_topk": 64)")}) {
    EXPECT_EQ(attempt_keys(attention_with(fields) + " kv_len=64").status, 0) << fields;
    EXPECT_EQ(attempt_keys(attention_with(fields) + " kv_len=[9,65]").status, 3) << fields;
  }
  EXPECT_GT(run_keys(layer_with(kMixed) + " kv_len=64")["layer"]["tokens_per_second"], 0);
}

TEST_F(Model, LatentAttentionRunsWhereValuesCanBeKeys) {
  const std::string latent = R"("kv_lora_rank": 64, "qk_rope_head_dim": 32)";
  expect_refused_keys(attention_with(latent), 3, "give v_is_k=");
  EXPECT_EQ(attempt_keys(attention_with(latent) + " v_is_k=true").status, 0);
  EXPECT_EQ(attempt_keys("chip=h100 v_is_k=true " + with(latent)).status, 0);
  expect_refused_keys("kernel=layer v_is_k=true " + with(latent), 3, "projections of latent attention");
}

TEST_F(Model, WeightBitsStandForTheCheckpointsQuantisation) {
  EXPECT_EQ(run_keys(layer_with(kQuantised) + " weight_bits=8")["layer"]["tokens_per_second"],
            run_keys(layer_with(R"("model_type": "llama")") + " weight_bits=8")["layer"]["tokens_per_second"]);
}

TEST_F(Model, ALayerThatIsNotTheModelsHasATimeButNoTokensPerSecond) {
  for (const auto& [fields, key] : {std::pair(kMixed, " window=0"), std::pair(kExperts, " mlp=false")}) {
    const nlohmann::json result = run_keys(layer_with(fields) + key);
    EXPECT_EQ(result["status"], "ok");
    EXPECT_TRUE(result["layer"]["tokens_per_second"].is_null());
    EXPECT_EQ(result["layer"]["unmodelled"].size(), 1);
  }
}

}  // namespace
}  // namespace attnsim::test
