#include <gmock/gmock.h>

#include <fstream>

#include "base/text/text.h"
#include "models/common/numbers/random.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

nlohmann::json on_h100(const std::string& keys) { return run_json(split("chip=h100 " + keys, " ")); }
CliResult text_on_h100(const std::string& keys) { return run_cli(split("run chip=h100 " + keys, " ")); }
double time_us(const std::string& keys) { return on_h100(keys + " --timing-only")["time_us"]; }

void expect_clean(const std::string& keys) {
  const nlohmann::json result = on_h100(keys);
  EXPECT_EQ(result["status"], "ok") << keys;
  EXPECT_EQ(result["findings"], nlohmann::json::array()) << keys;
  EXPECT_LT(result["check"]["rel_error"], 0.004) << keys;
}

void expect_refusal(const std::string& keys, const std::string& reason, int status = 2) {
  const CliResult result = text_on_h100(keys);
  EXPECT_EQ(result.status, status) << keys;
  EXPECT_THAT(result.err, HasSubstr(reason)) << keys;
}

TEST(Fa3Test, EveryFeatureGivesTheReferencesValues) {
  for (const char* keys :
       {"kv_len=1", "kv_len=700 page_size=1 stale=nan", "kv_len=[17,900,300] q_len=[1,5,3] page_size=16 stale=nan",
        "kv_len=600 q_len=150 heads=28 kv_heads=4 page_size=256", "kv_len=300 left_pad=77 page_size=7 stale=nan",
        "kv_len=500 q_len=130 window=100 heads=4 kv_heads=2", "kv_len=400 head_dim=192 v_head_dim=128",
        "kv_len=400 head_dim=64 v_head_dim=256", "kv_len=300 q_len=200 head_dim=64 causal=0 heads=2 kv_heads=2",
        "kv_len=300 q_len=140 append=140 page_size=16 heads=4 kv_heads=1 splits=2 stale=nan", "kv_len=300 head_dim=80",
        "kv_len=300 splits=7", "kv_len=140 batch=20 scheduler=static_persistent stages=3 block_m=64 block_n=32",
        "kv_len=140 batch=20 page_size=16 jitter=5", "kv_len=256 q_len=3 pack_gqa=0 splits=1"})
    expect_clean(keys);
}

TEST(Fa3Test, TheDefaultsAreFa3s) {
  const auto choices = [](const std::string& keys) { return text_on_h100(keys + " --timing-only").out; };
  EXPECT_THAT(choices("kv_len=1024 page_size=128"),
              HasSubstr("128 x 128 by cp.async, 2 stages, 7 splits, heads packed"));
  EXPECT_THAT(choices("kv_len=512 q_len=512 page_size=128"),
              HasSubstr("128 x 128 by TMA, 2 stages, 1 split, heads not packed; dynamic"));
  EXPECT_THAT(choices("kv_len=256 batch=16"), HasSubstr("128 x 176 by TMA, 2 stages, 1 split, heads packed; static"));
}

TEST(Fa3Test, WhatCannotRunIsRefusedWithItsReason) {
  expect_refusal("page_size=16 load_path=tma", "not a multiple of block_n");
  expect_refusal("splits=2 pack_gqa=0", "always packs");
  expect_refusal("stages=4", "out of shared memory");
  expect_refusal("block_m=192 block_n=256", "registers");
  expect_refusal("batch=4096 kv_len=1m", "GB");
  expect_refusal("kernel=flash_decode", "is a Tensix kernel");
  expect_refusal("head_dim=64 v_head_dim=640", "not modelled", 3);
}

TEST(Fa3Test, CyclesAreTheSameWithoutValuesOrChecksAndWithATraceThatReplays) {
  const TempDir folder;
  const std::string keys = "kv_len=[900,40] page_size=16 ";
  const nlohmann::json plain = on_h100(keys);
  EXPECT_EQ(on_h100(keys + "--timing-only check_ordering=0")["cycles"], plain["cycles"]);
  EXPECT_EQ(on_h100(keys + "--trace " + folder.path("t"))["cycles"], plain["cycles"]);
  EXPECT_EQ(run_cli({"replay", folder.path("t"), "--json"}).json()["replay"]["verified"], true);
  const CliResult moment =
      run_cli({"replay", folder.path("t"), "--until", "9000", "--core", "sm1", "--dump", "sm1:q[0]"});
  EXPECT_THAT(moment.out,
              testing::AllOf(HasSubstr("consumer1"), HasSubstr("mbarrier 'k_full[0]'"), HasSubstr("sm1:q[0] at")));
}

TEST(Fa3Test, CtasWithNoWorkDoNotCountAgainstTheWorkingSms) {
  const nlohmann::json launch = on_h100("kv_len=128 heads=8 kv_heads=1 --timing-only")["gpu"]["launches"][0];
  EXPECT_EQ(launch["active_sms"], 1);
  EXPECT_LT(launch["pipes"]["issue"], 0.6);
}

TEST(Fa3Test, TheCacheComesFromDramOnceEvenIfEachHeadReadsIt) {
  const nlohmann::json result = on_h100("kv_len=2048 pack_gqa=0 splits=1 --timing-only");
  EXPECT_NEAR(result["traffic"]["dram_read_bytes"], 8 << 20, 1 << 16);
  EXPECT_NEAR(result["gpu"]["l2_hit_rate"], 0.75, 0.01);
}

TEST(Fa3Test, TheKnobsMatterAsTheyDoOnTheCard) {
  EXPECT_GT(time_us("kv_len=16384 page_size=16 splits=1") / time_us("kv_len=16384 page_size=16 splits=16"), 6);
  EXPECT_NEAR(time_us("batch=16 kv_len=2048 page_size=1") / time_us("batch=16 kv_len=2048 page_size=256"), 1.04, 0.04);
  const auto cp_async_loss = [](const std::string& shape) {
    return time_us(shape + " page_size=128 splits=1 load_path=cp_async") /
           time_us(shape + " page_size=128 splits=1 load_path=tma");
  };
  EXPECT_NEAR(cp_async_loss("kv_len=4096"), 1.13, 0.06);
  EXPECT_NEAR(cp_async_loss("kv_len=4096 batch=16"), 1.0, 0.03);
}

TEST(Fa3Test, AnH200StreamsFaster) {
  const std::string keys = "batch=16 kv_len=2048 causal=1";
  const double gain = time_us(keys) / time_us(keys + " chip=h200");
  EXPECT_GT(gain, 1.2);
  EXPECT_LT(gain, 4800.0 / 3352);
}

TEST(TritonTest, EachConfigurationGivesTheReferencesValues) {
  for (const char* tile : {"64 64 4 2", "64 128 4 3", "64 128 8 2", "64 256 8 3", "64 32 4 2", "32 64 4 2",
                           "32 128 4 2", "32 256 4 2", "32 32 4 2", "128 64 8 3"}) {
    const std::vector<std::string> n = split(tile, " ");
    expect_clean("kernel=triton_sdpa heads=2 head_dim=64 q_len=300 kv_len=300 causal=1 block_m=" + n[0] +
                 " block_n=" + n[1] + " warps=" + n[2] + " stages=" + n[3]);
  }
  expect_clean("kernel=triton_sdpa heads=2 q_len=40 kv_len=208 mask=random");
  expect_clean("kernel=triton_sdpa heads=2 q_len=40 kv_len=201 head_dim=80");
}

TEST(TritonTest, PaddingKeysEnterTheDenominatorUntilRepaired) {
  const std::string keys = "kernel=triton_sdpa heads=2 q_len=8 kv_len=100 block_m=32 block_n=64";
  const nlohmann::json result = on_h100(keys);
  EXPECT_EQ(result["status"], "mismatch");
  EXPECT_THAT(result["check"]["detail"], HasSubstr("28 padding keys"));
  expect_clean(keys + " mask_kv_tail=true");
}

TEST(TritonTest, AutotuningTakesTheFastestOfTheDispatchedKernel) {
  const std::string keys = "kernel=triton_sdpa heads=8 kv_len=1024";
  double fastest = INFINITY;
  for (const char* block_n : {"32", "64", "128", "256"})
    fastest = std::min(fastest, time_us(keys + " block_m=32 block_n=" + block_n));
  EXPECT_EQ(time_us(keys), fastest);
  EXPECT_THAT(text_on_h100("kernel=triton_sdpa batch=11 kv_len=256 --timing-only").out,
              HasSubstr("block_m=64 block_n=256 warps=8 stages=3: cannot launch"));
}

TEST(TritonTest, ATraceCountsTheStagesThatWaitToBeRead) {
  const TempDir folder;
  const std::string keys = "kernel=triton_sdpa heads=1 head_dim=64 kv_len=512 block_m=64 block_n=64 warps=4 stages=4";
  EXPECT_EQ(on_h100(keys + " --trace " + folder.path("t"))["cycles"], on_h100(keys)["cycles"]);
  ASSERT_EQ(run_cli({"export", folder.path("t"), "--jsonl", folder.path("events")}).status, 0);
  std::vector<int> levels;
  std::ifstream events(folder.path("events"));
  for (std::string line; std::getline(events, line);) {
    const nlohmann::json event = nlohmann::json::parse(line);
    if (event.value("object", "") == "k") levels.push_back(event["value"]);
  }
  ASSERT_GE(levels.size(), 2 * 8);
  EXPECT_EQ(std::ranges::max(levels), 3);
  EXPECT_EQ(levels.back(), 0);
}

TEST(TritonTest, ItRefusesWhatTheSourceDoes) {
  expect_refusal("kernel=triton_sdpa heads=32 kv_heads=8", "no grouped queries");
  expect_refusal("kernel=triton_sdpa causal=1 q_len=4", "to equal kv_len");
  expect_refusal("kernel=triton_sdpa v_head_dim=64", "the same head_dim");
  expect_refusal("kernel=triton_sdpa block_m=64 block_n=256 warps=8 stages=3", "out of shared memory");
}

TEST(GpuPropertyTest, ASeededShapeIsRightOrIsRefused) {
  Random random(1);
  const auto pick = [&](const std::string& key, const std::string& options) {
    const std::vector<std::string> all = split(options, " ");
    return " " + key + "=" + all[random.below(all.size())];
  };
  int ran = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string keys = "kv_len=" + std::to_string(70 + random.below(400));
    for (const auto& [key, options] :
         {std::pair("batch", "1 3"), {"q_len", "1 2 33 70"}, {"head_dim", "40 64 96 128 256"}, {"jitter", "0 1 2"}})
      keys += pick(key, options);
    const auto fa3 = {std::pair("heads", "2 6 14"), {"kv_heads", "1 2"}, {"page_size", "0 1 5 16 128"},
                      {"splits", "1 1 2 5"},        {"causal", "0 1"},   {"window", "0 0 50"},
                      {"left_pad", "0 0 3"},        {"append", "0 0 2"}, {"block_n", "32 64 128"}};
    const auto triton = {std::pair("kernel", "triton_sdpa"),
                         {"heads", "1 3"},
                         {"mask", "none random"},
                         {"block_m", "16 32 64 128"},
                         {"block_n", "16 64"},
                         {"warps", "4 4 8"},
                         {"stages", "2 3"},
                         {"mask_kv_tail", "1"}};
    for (const auto& [key, options] : trial % 3 == 0 ? triton : fa3) keys += pick(key, options);
    const CliResult result = text_on_h100(keys);
    ran += result.status == 0 ? 1 : 0;
    EXPECT_TRUE(result.status == 0 || ((result.status == 2 || result.status == 3) && !result.err.empty()))
        << keys << "\n"
        << result.out << result.err;
  }
  EXPECT_GT(ran, 40);
}

}  // namespace
}  // namespace attnsim::test
