// layer on Tensix, run as a user would run it.
#include <fmt/format.h>

#include "tests/kernels/workloads/layer/layer_setup.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

const std::string kSmallLayer =
    "kernel=layer hidden_size=256 mlp_size=320 heads=4 kv_heads=2 head_dim=64 kv_len=[70,300] page_size=64 grid=4x2";

class RandomLayer : public SeededKeys {};

TEST_P(RandomLayer, IsRight) {
  const std::uint64_t kv_heads = up_to(3);
  const std::array lengths = {up_to(400), up_to(40), std::uint64_t{1}};
  const std::vector<std::string> keys = {
      GetParam() % 4 == 0 ? "batch=70 kv_len=33" : fmt::format("kv_len=[{}]", fmt::join(lengths, ",")),
      fmt::format("kv_heads={} heads={}", kv_heads, kv_heads * up_to(GetParam() % 4 == 1 ? 40 : 7)),
      fmt::format("hidden_size={}", 64 + up_to(300)),
      fmt::format("mlp_size={}", 64 + up_to(300)),
      one_of("head_dim=32 head_dim=80"),
      one_of("window=0 window=20 v_head_dim=48"),
      one_of("kv_format=bf16 kv_format=bfp8_b kv_format=bfp4_b"),
      one_of("page_size=0 page_size=32 page_size=96"),
      one_of("kv_read=tile kv_read=block"),
      one_of("weight_bits=16 weight_bits=8 weight_bits=4"),
      one_of("weight_layout=plain weight_layout=prepacked weight_memory=dram_sharded readers_per_bank=2"),
      one_of("activation_memory=l1 activation_memory=l1 activation_memory=dram"),
      one_of("qk_norm=true qk_norm=false"),
      one_of("qkv_bias=true qkv_bias=false"),
      one_of("fp32_dst=true fp32_dst=false"),
      one_of("fidelity=LoFi fidelity=HiFi2 fidelity=HiFi4"),
      one_of("grid=1x1 grid=3x2 grid=5x4"),
      one_of("chip=blackhole chip=wormhole"),
      fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("kernel=layer {}", fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(TensixLayer, RandomLayer, ::testing::Range(0, 12));

class TensixGoldenLayer : public ::testing::TestWithParam<std::string> {};

TEST_P(TensixGoldenLayer, MatchesTransformers) {
  const TempDir folder;
  const std::string golden = golden_layer(GetParam());
  for (const char* chip : {"blackhole", "wormhole"}) {
    expect_clean_run(fmt::format("kernel=layer chip={0} model={1} weights={1} input={1}/input.npy --output {2}", chip,
                                 golden, folder.path("output.npy")));
    EXPECT_LT(relative_error(array_in(folder.path("output.npy")), array_in(golden + "/output.npy")), 0.02) << chip;
  }
}

INSTANTIATE_TEST_SUITE_P(Families, TensixGoldenLayer,
                         ::testing::Values("llama", "qwen3", "gemma2", "mixtral", "gpt_oss", "deepseek_v3"),
                         [](const auto& family) { return family.param; });

class LayerOfFamily : public ::testing::TestWithParam<const char*> {};

TEST_P(LayerOfFamily, IsRightAtOddSizes) {
  expect_clean_run(fmt::format("kernel=layer hidden_size=72 kv_len=[45,9] q_len=[3,1] grid=3x3 {}", GetParam()));
}

INSTANTIATE_TEST_SUITE_P(
    TensixLayer, LayerOfFamily,
    ::testing::Values("model=gemma-3-4b heads=2 kv_heads=1 head_dim=48 mlp_size=100",
                      "model=gemma-4-26b-a4b heads=2 kv_heads=1 head_dim=64 mlp_size=40 experts=9 expert_size=40",
                      "model=gpt-oss-20b heads=4 kv_heads=2 experts=5 expert_size=70",
                      "model=llama-4-scout heads=2 kv_heads=1 experts=3 expert_size=40",
                      "model=deepseek-v3 heads=3 experts=40 expert_size=40",
                      "model=deepseek-v3 heads=3 head_dim=72 v_head_dim=48 v_is_k=true weight_bits=16 mlp=false"));

TEST(TensixLayer, AChunkOfPrefillIsAppendedAcrossTilesAndPages) {
  for (const char* cache : {"kv_format=bf16 page_size=32", "kv_format=bfp8_b kv_read=block"}) {
    expect_clean_run(fmt::format(
        "kernel=layer hidden_size=64 mlp=false heads=2 kv_heads=1 head_dim=64 q_len=[64,1,70] kv_len=[96,5,101] {}",
        cache));
  }
}

TEST(TensixLayer, ATeamSharesSeveralLongRowsOfANorm) {
  expect_clean_run(
      "kernel=layer hidden_size=2100 mlp=false heads=1 kv_heads=1 head_dim=32 batch=100 kv_len=2 grid=2x1");
}

TEST(TensixLayer, ActivationsStayInL1) {
  const nlohmann::json kept = run_keys(kSmallLayer + " --timing-only");
  const nlohmann::json spilled = run_keys(kSmallLayer + " activation_memory=dram --timing-only");
  for (const nlohmann::json& stage : kept["stages"])
    EXPECT_EQ(stage["dram_write_bytes"] != 0, stage["name"] == "kv_append") << stage;
  EXPECT_LT(kept["cycles"], spilled["cycles"]);
}

TEST(TensixLayer, TheStagesAddUpToTheRun) {
  const nlohmann::json result = run_keys(kSmallLayer);
  std::map<std::string, nlohmann::json> stages;
  std::int64_t cycles = 0;
  std::int64_t bytes = 0;
  for (const nlohmann::json& stage : result["stages"]) {
    stages[stage["name"]] = stage;
    cycles += stage["cycles"].get<std::int64_t>();
    bytes += stage["dram_read_bytes"].get<std::int64_t>();
  }
  EXPECT_EQ(stages.size(), 14);
  EXPECT_EQ(result["cycles"], cycles);
  EXPECT_EQ(result["traffic"]["dram_read_bytes"], bytes);
  EXPECT_EQ(stages["down_projection"]["dram_read_bytes"], 320 * 256 * 2);
  EXPECT_DOUBLE_EQ(result["layer"]["tokens_per_second"], 2e6 / 32 / result["time_us"].get<double>());
  EXPECT_EQ(run_keys(kSmallLayer + " --timing-only")["stages"], result["stages"]);
}

TEST(TensixLayer, CanStopAfterTheAttentionHalf) {
  const nlohmann::json result = run_keys(kSmallLayer + " mlp=false");
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["stages"].back()["name"], "attention_residual");
  EXPECT_EQ(result["layer"]["left_out"].front(), "the MLP");
}

std::string with_attention_reader(const TempDir& folder, const std::string& fill) {
  const std::string text =
      "#include \"attnsim/common/flash_reader.h\"\nvoid kernel_main() {\n"
      "flash::read_jobs([](auto& reader, auto cb, auto job, uint32_t block) {" +
      fill + "});\n}\n";
  return kSmallLayer + " reader=" + folder.write("reader.cpp", text);
}

TEST(TensixLayer, AWrongStageIsNamed) {
  const TempDir folder;
  const nlohmann::json result =
      run_keys(with_attention_reader(folder, "job.cache_head ^= 1; reader.fetch(cb, job, block);"));
  EXPECT_EQ(result["status"], "mismatch");
  EXPECT_THAT(result["check"]["detail"].get<std::string>(), ::testing::HasSubstr("first wrong after attention,"));
}

TEST(TensixLayer, AStageThatHangsIsTheLast) {
  const TempDir folder;
  const nlohmann::json result = run_keys(with_attention_reader(folder, "cb_reserve_back(cb, 1000);"));
  EXPECT_EQ(result["status"], "deadlock");
  EXPECT_EQ(result["stages"].back()["name"], "attention");
  EXPECT_TRUE(result["layer"]["tokens_per_second"].is_null());
}

TEST(TensixLayer, ItsTraceReplays) {
  const TempDir folder;
  const nlohmann::json first = run_keys(kSmallLayer + " --trace " + folder.path("trace"));
  const nlohmann::json again = run_cli({"replay", folder.path("trace"), "--json"}).json();
  EXPECT_EQ(again["replay"]["verified"], true);
  EXPECT_EQ(again["stages"], first["stages"]);
}

TEST(TensixLayer, RefusesWithAReason) {
  expect_refused_keys("kernel=layer q_memory=l1", 3, "activation_memory");
  expect_refused_keys("kernel=layer head_dim=33", 2, "must be even");
  expect_refused_keys("kernel=layer head_dim=40 weight_bits=8", 2, "multiple of 16");
  expect_refused_keys("kernel=layer v_is_k=true", 3, "v_is_k");
}

}  // namespace
}  // namespace attnsim::test
