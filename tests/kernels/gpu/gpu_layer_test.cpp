// layer, experts and step on a GPU.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "tests/kernels/workloads/layer/layer_setup.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

const std::string kSmallGpuLayer = "chip=h100 kernel=layer hidden_size=256 heads=4 kv_heads=2 head_dim=64 kv_len=100 ";

std::vector<std::string> stage_names(const nlohmann::json& result) {
  std::vector<std::string> names;
  for (const nlohmann::json& stage : result.at("stages")) names.push_back(stage["name"]);
  return names;
}

class RandomGpuLayer : public SeededKeys {
 protected:
  std::string weights() {
    return one_of("weight_bits=16 weight_bits=8 weight_bits=4") +
           " weight_type=" + (GetParam() % 2 == 0 ? "int" : "float");
  }
};

TEST_P(RandomGpuLayer, IsRight) {
  const std::uint64_t kv_heads = up_to(3);
  const std::array lengths = {8 + up_to(1000), 8 + up_to(40), std::uint64_t{1}};
  const std::array queries = {up_to(8), up_to(3), std::uint64_t{1}};
  const std::vector<std::string> keys = {
      GetParam() % 4 == 0 ? "batch=70 kv_len=33"
                          : fmt::format("kv_len=[{}] q_len=[{}]", fmt::join(lengths, ","), fmt::join(queries, ",")),
      fmt::format("kv_heads={} heads={}", kv_heads, kv_heads * up_to(5)),
      fmt::format("hidden_size={}", 32 + up_to(1200)),
      fmt::format("mlp_size={}", 32 + up_to(600)),
      one_of("head_dim=48 head_dim=64 head_dim=128"),
      one_of("window=0 window=20 mlp=false"),
      one_of("page_size=0 page_size=1 page_size=48"),
      one_of("qk_norm=true qkv_bias=true sinks=true soft_cap=5"),
      one_of("kv_format=bf16 kv_format=fp8"),
      weights(),
      fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("chip=h100 kernel=layer {}", fmt::join(keys, " ")));
}

TEST_P(RandomGpuLayer, HasRightExperts) {
  const std::uint64_t per_token = up_to(10);
  const std::vector<std::string> keys = {
      fmt::format("experts_per_token={} experts={}", per_token, per_token + up_to(20)),
      fmt::format("batch={}", up_to(GetParam() % 3 == 0 ? 150 : 5)),
      fmt::format("hidden_size={}", 32 + up_to(300)),
      fmt::format("expert_size={}", 32 + up_to(100)),
      one_of("routing=uniform routing=balanced routing=zipf:2"),
      weights(),
      fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("chip=h100 kernel=experts {}", fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(GpuLayer, RandomGpuLayer, ::testing::Range(0, 10));

class GpuGolden : public ::testing::TestWithParam<std::string> {
 protected:
  /// Against the output of `transformers`.
  static double error_with(const std::string& keys) {
    const TempDir folder;
    const std::string golden = golden_layer(GetParam());
    expect_clean_run(fmt::format("chip=h100 kernel=layer model={0} weights={0} input={0}/input.npy --output {1} {2}",
                                 golden, folder.path("out.npy"), keys));
    return relative_error(array_in(folder.path("out.npy")), array_in(golden + "/output.npy"));
  }
};

TEST_P(GpuGolden, IsMatched) { EXPECT_LT(error_with("page_size=16"), 0.02); }
TEST_P(GpuGolden, IsNearInFp8) { EXPECT_LT(error_with("weight_bits=8 weight_type=float"), 0.2); }

INSTANTIATE_TEST_SUITE_P(GpuLayer, GpuGolden,
                         ::testing::Values("llama", "qwen3", "gemma2", "mixtral", "gpt_oss", "deepseek_v3"),
                         [](const auto& family) { return family.param; });

TEST(GpuLayer, TheNormsDoTheResidualAdditions) {
  const nlohmann::json result = run_keys(kSmallGpuLayer + "mlp_size=200 qk_norm=true");
  std::int64_t cycles = 0;
  for (const nlohmann::json& stage : result["stages"]) cycles += stage["cycles"].get<std::int64_t>();
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["cycles"], cycles);
  EXPECT_THAT(stage_names(result),
              ElementsAre("attention_norm", "qkv_projection", "qk_norm", "rope", "kv_append", "attention",
                          "output_projection", "mlp_norm", "gate_up_projection", "silu_gate", "down_projection"));
}

TEST(GpuLayer, RunsTheFamiliesThatHaveNoGolden) {
  const std::string small = "chip=h100 kernel=layer hidden_size=128 expert_size=32 heads=8 kv_len=[90,20] q_len=[3,1] ";
  expect_clean_run(small + "model=gemma-4-26b-a4b layer_index=5 mlp_size=64");
  expect_clean_run(small + "model=llama-4-scout layer_index=3");
  expect_clean_run(small + "model=kimi-k2 kv_format=fp8 page_size=16");
}

TEST(GpuLayer, AConfigSetsTheGroupsAndZeroPointsOfIntegerWeights) {
  const TempDir folder;
  const auto keys = [&](const std::string& quantisation) {
    return "chip=h100 kernel=layer kv_len=40 model=" +
           folder.write("config.json", R"({"model_type": "llama", "hidden_size": 256, "intermediate_size": 512,
               "num_attention_heads": 4, "num_hidden_layers": 2, "vocab_size": 100,
               "quantization_config": {"quant_method": "awq", "bits": 4)" +
                                           quantisation + "}}");
  };
  const nlohmann::json plain = run_keys(keys(""));
  const nlohmann::json by_key = run_keys(keys("") + " group_size=32 zero_points=true");
  const nlohmann::json by_config = run_keys(keys(R"(, "group_size": 32, "zero_point": true)"));
  EXPECT_EQ(by_config["status"], "ok");
  EXPECT_EQ(by_config["cycles"], by_key["cycles"]);
  EXPECT_EQ(by_config["memory"], by_key["memory"]);
  EXPECT_GT(by_config["memory"]["weight_bytes"], plain["memory"]["weight_bytes"]);
  expect_refused_keys(keys(R"(, "group_size": 16)"), 3, "groups of 16");
}

TEST(GpuLayer, AStepTakesEachKindOfLayerAsOftenAsTheModelHasIt) {
  const nlohmann::json result = run_keys("chip=h100 kernel=step model=gemma-3-4b hidden_size=32 mlp_size=64 kv_len=40");
  const nlohmann::json& step = result.at("step");
  double once_us = step["head_us"];
  double step_us = once_us;
  for (const nlohmann::json& kind : step["layers"]) {
    once_us += kind["time_us"].get<double>();
    step_us += kind["count"].get<double>() * kind["time_us"].get<double>();
  }
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(step["layers"].size(), 2);
  EXPECT_NEAR(once_us, result["time_us"].get<double>(), 0.01);
  EXPECT_NEAR(step["tokens_per_second"].get<double>(), 1e6 / step_us, 0.01);
}

TEST(GpuLayer, OnlyAttentionsResultNeedsALaunchToBecomeFp8) {
  const std::string keys = kSmallGpuLayer + "mlp_size=256 --timing-only weight_bits=8 weight_type=";
  EXPECT_THAT(stage_names(run_keys(keys + "float")), Contains("quantize").Times(1));
  EXPECT_THAT(stage_names(run_keys(keys + "int")), Not(Contains("quantize")));
}

TEST(GpuLayer, ReadsOnlyTheExpertsThatTheBatchReaches) {
  constexpr double kExpertBytes = 3 * 2 * 1024 * 512;
  for (const auto& [batch, reached] : {std::pair(1, 2), std::pair(3, 6), std::pair(20, 16)}) {
    const nlohmann::json result = run_keys(fmt::format(
        "chip=h100 kernel=experts hidden_size=1024 expert_size=512 experts=16 experts_per_token=2 routing=balanced "
        "batch={} --timing-only",
        batch));
    EXPECT_NEAR(result["traffic"]["dram_read_bytes"].get<double>() / kExpertBytes, reached, 0.1);
  }
}

TEST(GpuLayer, QuotesTheTableOfItsKindOfLayer) {
  const auto table_for = [](const std::string& keys) {
    const nlohmann::json accuracy = run_keys(kSmallGpuLayer + "--timing-only " + keys).at("accuracy");
    return accuracy.is_null() ? "none" : accuracy["table"].get<std::string>();
  };
  EXPECT_EQ(table_for("mlp_size=256"), "h100_dense");
  EXPECT_EQ(table_for("mlp_size=256 weight_bits=8 weight_type=float"), "h100_fp8");
  EXPECT_EQ(table_for("experts=4 experts_per_token=2 expert_size=64"), "h100_moe");
  for (const std::string feature : {"weight_bits=4", "q_len=2", "kv_format=fp8", "mlp=false"})
    EXPECT_EQ(table_for("mlp_size=256 " + feature), "none") << feature;
}

TEST(GpuLayer, RefusesWhatItCannotRun) {
  expect_refused_keys("chip=h100 kernel=layer head_dim=20", 2, "multiple of 8");
  expect_refused_keys("chip=h100 kernel=layer kv_format=bfp8_b", 2, "kv_format");
}

}  // namespace
}  // namespace attnsim::test
