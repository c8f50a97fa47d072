// experts and step on Tensix, run as a user would run them.
#include <fmt/format.h>

#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

class RandomExperts : public SeededKeys {};

TEST_P(RandomExperts, AreRight) {
  const std::uint64_t experts = 1 + up_to(GetParam() % 2 == 0 ? 4 : 70);
  const std::vector<std::string> keys = {
      one_of("model=mixtral-8x7b model=gpt-oss-20b model=deepseek-v3"),
      fmt::format("experts={} experts_per_token={}", experts, up_to(std::min<std::uint64_t>(experts, 4))),
      fmt::format("batch={}", up_to(GetParam() % 4 == 0 ? 300 : 40)),
      fmt::format("hidden_size={}", 32 + up_to(200)),
      fmt::format("expert_size={}", 32 + up_to(200)),
      one_of("routing=uniform routing=balanced routing=zipf:2"),
      one_of("weight_bits=16 weight_bits=8 weight_bits=4"),
      one_of("fp32_dst=true fp32_dst=false"),
      one_of("activation_memory=l1 activation_memory=dram"),
      one_of("grid=1x1 grid=3x2 grid=5x4"),
      one_of("chip=blackhole chip=wormhole"),
      fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("kernel=experts {}", fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(TensixExperts, RandomExperts, ::testing::Range(0, 8));

TEST(TensixExperts, EachExpertThatIsReachedIsReadOnce) {
  constexpr std::int64_t kExpertBytes = 3 * 256 * 128 * 2;
  for (const auto& [batch, reached] : {std::pair(1, 2), std::pair(3, 6), std::pair(200, 8)}) {
    const nlohmann::json result = run_keys(fmt::format(
        "kernel=experts model=mixtral-8x7b hidden_size=256 expert_size=128 routing=balanced batch={} --timing-only",
        batch));
    EXPECT_EQ(result["traffic"]["dram_read_bytes"].get<std::int64_t>() / kExpertBytes, reached) << batch;
  }
}

TEST(TensixStep, RunsEachKindOfLayerAndTheHead) {
  const TempDir folder;
  const std::string config = folder.write("config.json", R"({"model_type": "qwen3_moe", "hidden_size": 96,
      "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 32, "intermediate_size": 64, "num_experts": 4,
      "num_experts_per_tok": 2, "moe_intermediate_size": 32, "mlp_only_layers": [0], "num_hidden_layers": 3,
      "vocab_size": 500})");
  const std::string keys = "kernel=step batch=3 kv_len=40 grid=4x2 model=" + config;
  expect_clean_run(keys);
  const nlohmann::json result = run_keys(keys + " --timing-only");
  double time_us = result["step"]["head_us"];
  ASSERT_EQ(result["step"]["layers"].size(), 2);
  for (const nlohmann::json& kind : result["step"]["layers"]) time_us += kind["time_us"].get<double>();
  EXPECT_NEAR(time_us, result["time_us"].get<double>(), 0.01);
}

}  // namespace
}  // namespace attnsim::test
