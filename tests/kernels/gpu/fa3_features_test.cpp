// fa3_paged on the attention of today's models: its values, its choices and its traffic.
#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/files/npy.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

const std::string kFa3 = "chip=h100 kernel=fa3_paged ";
const std::string kLatent = "kv_heads=1 head_dim=576 v_head_dim=512 v_is_k=true ";

double fa3_dram_bytes(const std::string& keys) { return run_keys(kFa3 + keys)["traffic"]["dram_read_bytes"]; }

class Fa3Feature : public testing::TestWithParam<std::string> {};

TEST_P(Fa3Feature, GivesTheReferencesValues) { expect_clean_run(kFa3 + "stale=nan heads=8 kv_heads=2 " + GetParam()); }

INSTANTIATE_TEST_SUITE_P(
    Each, Fa3Feature,
    testing::ValuesIn(std::vector<std::string>{
        "kv_len=700 score_scale=0.3", "kv_len=700 soft_cap=50", "kv_len=300 soft_cap=1e6",
        "kv_len=700 sinks=true splits=1", "kv_len=700 sinks=true splits=4",
        "kv_len=400 q_len=200 window=20 sinks=true splits=2 head_dim=64", "kv_len=700 q_len=150 chunk=200",
        "kv_len=900 page_size=16 kv_format=fp8", "kv_len=448 q_len=200 kv_format=fp8 splits=1",
        "kv_len=300 page_size=16 head_dim=256 kv_format=fp8 splits=1", "kv_len=200 head_dim=64 v_head_dim=512",
        kLatent + "kv_len=300 page_size=1", kLatent + "kv_len=192 heads=128 page_size=64 splits=1",
        kLatent + "kv_len=300 page_size=16 kv_format=fp8 splits=1", kLatent + "kv_len=200 v_head_dim=264 page_size=8",
        "kv_len=300 head_dim=96 v_head_dim=64 v_is_k=true", "kv_len=300 head_dim=128 v_is_k=true"}));

class RandomFa3Features : public SeededKeys {};

TEST_P(RandomFa3Features, GiveTheReferencesValuesTogether) {
  const std::vector<std::string> shapes = {"head_dim=64", "head_dim=128", "head_dim=192 v_head_dim=128",
                                           "head_dim=160 v_head_dim=128 v_is_k=true", kLatent + "seed=1"};
  const std::vector<std::string> keys = {fmt::format("kv_len=[{},{}]", 40 + up_to(400), 40 + up_to(100)),
                                         fmt::format("q_len=[{},{}]", up_to(3), up_to(40)),
                                         one_of("heads=2 heads=6"),
                                         one_of("kv_heads=1 kv_heads=2"),
                                         shapes[GetParam() % shapes.size()],
                                         one_of("page_size=1 page_size=16 page_size=40"),
                                         one_of("kv_format=bf16 kv_format=fp8"),
                                         one_of("soft_cap=0 soft_cap=5"),
                                         one_of("sinks=true sinks=false"),
                                         one_of("window=0 window=70 chunk=96 score_scale=0.2"),
                                         one_of("splits=1 splits=3 append=2 varlen=false"),
                                         one_of("chip.sms=2 chip.sms=132"),
                                         fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("{}stale=nan {}", kFa3, fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomFa3Features, testing::Range(0, 20));

TEST(Fa3Features, ALayerTakesHeadsForWhichFa3HasNoKernel) {
  const std::string layer =
      "chip=h100 kernel=layer hidden_size=64 mlp_size=64 heads=2 kv_heads=1 kv_len=200 page_size=16 ";
  for (const char* heads : {"head_dim=512", "head_dim=320 splits=1"}) expect_clean_run(layer + heads);
}

TEST(Fa3Features, TheTilesAreFa3s) {
  const auto choices = [](const std::string& keys) {
    return run_cli(split("run --timing-only " + kFa3 + keys, " ")).out;
  };
  EXPECT_THAT(choices(kLatent + "heads=16 kv_len=256 page_size=64"), HasSubstr("64 x 64 by cp.async"));
  EXPECT_THAT(choices(kLatent + "heads=128 kv_len=256 page_size=64"), HasSubstr("64 x 64 by TMA"));
  EXPECT_THAT(choices("kv_format=fp8 kv_len=256 page_size=64"), HasSubstr("128 x 160 by cp.async"));
  EXPECT_THAT(choices("kv_format=fp8 kv_len=256"), HasSubstr("128 x 224 by TMA"));
}

TEST(Fa3Features, OnlyWhatTheCacheHoldsAndTheQuerySeesIsRead) {
  const std::string keys = "--timing-only heads=1 kv_heads=1 page_size=64 kv_len=4096 splits=1 ";
  EXPECT_NEAR(fa3_dram_bytes(keys + "kv_format=fp8"), 4096 * 2 * 128, 4096);
  EXPECT_NEAR(fa3_dram_bytes(keys + kLatent + "seed=0"), 4096 * 576 * 2, 4096);
  EXPECT_NEAR(fa3_dram_bytes(keys + "chunk=3072"), 1024 * 2 * 256, 4096);
}

TEST(Fa3Features, ASharedPrefixComesFromDramOnce) {
  Array table = {{4, 9}};
  for (int entry = 0; entry < 36; ++entry)
    table.values.push_back(static_cast<float>(entry % 9 < 8 ? 2 * (entry % 9) : 20 + entry));
  const TempDir folder;
  const std::string keys = "heads=4 kv_heads=1 kv_len=[576,520,576,513] page_size=64 stale=nan append=1 page_table=" +
                           folder.write("table.npy", to_npy(table));
  expect_clean_run(kFa3 + keys);
  EXPECT_NEAR(fa3_dram_bytes(keys), (512 + 64 + 8 + 64 + 1) * 512, 16384);
  expect_refused_keys(kFa3 + keys + " append=2", 2, "shared");
}

TEST(Fa3Features, WhatCannotRunIsRefused) {
  expect_refused_keys(kFa3 + "kv_format=fp8 head_dim=72", 2, "multiple of 16");
  expect_refused_keys(kFa3 + "kv_format=fp8 block_n=48", 2, "multiple of 32");
  expect_refused_keys(kFa3 + "kv_format=fp8 stages=1", 2, "2 stages");
  expect_refused_keys(kFa3 + "kv_format=bfp8_b", 2, "Tensix");
  expect_refused_keys(kFa3 + kLatent + "block_m=128", 2, "must be 64");
  expect_refused_keys(kFa3 + kLatent + "v_is_k=false", 2, "v_is_k");
  expect_refused_keys(kFa3 + kLatent + "head_dim=640", 3, "576");
}

/// The kernel has none of these features.
TEST(Fa3Features, AUsersKernelIsRefusedThemUnlessItClaimsThemAndIsThenCaughtWithout) {
  const std::string kernel = "chip=h100 heads=8 kv_heads=2 kv_len=700 page_size=64 kernel=" +
                             source_path("tests/kernels/gpu/planted_errors.cpp") + " ";
  expect_clean_run(kernel + "param.claims_features=1");
  for (const std::string feature : {"score_scale=0.1", "soft_cap=50", "sinks=true", "chunk=500", "kv_format=fp8"}) {
    expect_refused_keys(kernel + feature, 3, feature.substr(0, feature.find('=')));
    EXPECT_EQ(attempt_keys(kernel + feature + " param.claims_features=1").status, 1) << feature;
  }
}

}  // namespace
}  // namespace attnsim::test
