// Which models run, and what is said of those that do not.
#include <fmt/core.h>

#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

class ModelRuns : public testing::Test {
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

const std::string kOtherExperts = R"("model_type": "granitemoe", "num_local_experts": 8)";
const std::string kMixed = R"("sliding_window": 64, "layer_types": ["sliding_attention", "full_attention"])";

TEST_F(ModelRuns, ALayerNamesAllThatItLacks) {
  const CliResult run =
      attempt_keys(layer_with(kOtherExperts + R"(, "alibi": true, "quantization_config": {"bits": 4})"));
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.out, "");
  for (const char* name : {"experts", "ALiBi", "quantised weights (give weight_bits="})
    EXPECT_THAT(run.err, HasSubstr(name));
}

TEST_F(ModelRuns, AnUnknownTypeOrFieldStopsEveryKernel) {
  expect_refused_keys(attention_with(R"("model_type": "new_model")"), 3, "the model type 'new_model'");
  expect_refused_keys(layer_with(R"("model_type": "llama", "new_field": 2)"), 3, "unknown effect: new_field");
  expect_refused_keys("model=" + folder_.write("c.json", R"({"model_type": "mamba", "d_model": 64})"), 3, "'mamba'");
}

TEST_F(ModelRuns, AttentionRunsWhateverTheRestOfTheLayerIs) {
  const nlohmann::json plain = run_keys(attention_with(R"("model_type": "llama")"));
  for (const std::string& fields : {kOtherExperts, std::string(R"("quantization_config": {"quant_method": "hqq"})"),
                                    std::string(R"("model_type": "olmo2")"),
                                    std::string(R"("layer_types": ["linear_attention", "full_attention"])")}) {
    EXPECT_EQ(run_keys(attention_with(fields))["cycles"], plain["cycles"]) << fields;
    EXPECT_EQ(attempt_keys(layer_with(fields)).status, 3) << fields;
  }
}

TEST_F(ModelRuns, AttentionTakesTheModelsScores) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("attn_logit_softcapping": 50)", "soft-cap 50"},
      {R"("attention_multiplier": 0.25)", "scale 0.25"},
      {R"("model_type": "gpt_oss")", "sinks"},
      {R"("kv_lora_rank": 64, "qk_rope_head_dim": 32, "qk_nope_head_dim": 68)", "scale 0.1"}};
  for (const auto& [fields, words] : cases)
    EXPECT_THAT(run_cli(split("run " + attention_with(fields), " ")).out, HasSubstr(words));
}

TEST_F(ModelRuns, LayersThatDifferMatterOnlyToLongerSequences) {
  for (const std::string& fields :
       {kMixed, std::string(R"("attention_chunk_size": 64)"), std::string(R"("index_topk": 64)")}) {
    EXPECT_EQ(attempt_keys(attention_with(fields) + " kv_len=64").status, 0) << fields;
    EXPECT_EQ(attempt_keys(attention_with(fields) + " kv_len=[9,65]").status, 3) << fields;
  }
}

TEST_F(ModelRuns, AKeyPicksAmongLayersThatDiffer) {
  const auto cycles = [&](const std::string& key) {
    return run_keys(attention_with(kMixed) + " kv_len=2k " + key)["cycles"];
  };
  EXPECT_EQ(cycles("layer_index=0"), cycles("window=64"));
  EXPECT_EQ(cycles("layer_index=1"), cycles("window=0"));
  expect_refused_keys(attention_with(kMixed) + " layer_index=4", 2, "has 4 layers");
}

}  // namespace
}  // namespace attnsim::test
