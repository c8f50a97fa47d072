#include <fmt/format.h>

#include "kernels/gpu/fa3_paged/fa3_config.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::ElementsAre;

/// FA3's choices on 132 SMs for one query a sequence, 32 heads on 8 of width 128, and pages of 16.
fa3::Config decode_config(const std::vector<std::uint32_t>& kv_len,
                          const std::map<std::string, std::string>& keys = {}) {
  const gpu::Attention shape = {.batch = static_cast<std::uint32_t>(kv_len.size()),
                                .heads = 32,
                                .kv_heads = 8,
                                .head_dim = 128,
                                .v_head_dim = 128,
                                .q_len = std::vector<std::uint32_t>(kv_len.size(), 1),
                                .kv_len = kv_len,
                                .longest_q = 1,
                                .paged = true,
                                .page_size = 16};
  Settings settings(keys, fa3::config_keys());
  return fa3::Config::choose(shape, settings, 132, 0);
}

std::vector<std::uint32_t> one_long_among_short(std::uint32_t batch) {
  std::vector<std::uint32_t> lengths(batch, 512);
  lengths[1] = 65536;
  return lengths;
}

TEST(Fa3Varlen, ALongSequenceAmongShortOnesGetsItsOwnSplitsAndGoesFirst) {
  // 572 blocks of 8 heads are 39 for an SM with the margin, so 512 blocks make 14 parts.
  const fa3::Config config = decode_config(one_long_among_short(16));
  EXPECT_EQ(config.splits_of(0), 1);
  EXPECT_EQ(config.splits_of(1), 14);
  EXPECT_EQ(config.varlen.value().order().front().sequence, 1);
  EXPECT_EQ(config.varlen.value().tile_count(), (14 + 15) * 8);
}

TEST(Fa3Varlen, GivenSplitsAreAnUpperBound) {
  EXPECT_THAT(decode_config({512, 65536}, {{"splits", "4"}}).varlen.value().splits(), ElementsAre(1, 4));
}

TEST(Fa3Varlen, EqualLengthsTakeItOnlyWhenAsked) {
  const std::vector<std::uint32_t> lengths(12, 8192);
  EXPECT_EQ(decode_config(lengths).most_splits(), 4);
  EXPECT_EQ(decode_config(lengths, {{"varlen", "true"}}).most_splits(), 2);
}

TEST(Fa3Varlen, ABatchBeyondOneCtaOfThePreparingKernelIsNotSplit) {
  EXPECT_GT(decode_config(one_long_among_short(992)).most_splits(), 1);
  EXPECT_EQ(decode_config(one_long_among_short(993)).most_splits(), 1);
}

TEST(Fa3Varlen, TheLongSequenceSpreadsOverTheChip) {
  const nlohmann::json result = run_keys(
      fmt::format("chip=h100 page_size=16 --timing-only kv_len=[{}]", fmt::join(one_long_among_short(16), ",")));
  EXPECT_NEAR(result["time_us"], 115, 10);
  std::vector<std::string> stages;
  for (const nlohmann::json& stage : result["stages"]) stages.push_back(stage["name"]);
  EXPECT_THAT(stages, ElementsAre("prepare", "attention", "combine"));
}

TEST(Fa3Varlen, SplitAndWholeSequencesOfOneBatchAreRight) {
  for (const std::string keys :
       {"kv_len=[40,3000,700] page_size=16 stale=nan", "kv_len=[900,300] q_len=[200,3]", "kv_len=[2000,90] window=300",
        "kv_len=[1500,200] append=2 page_size=16", "kv_len=[700,300] q_len=[300,1] splits=1 pack_gqa=false",
        "kv_len=130 batch=70 varlen=true", "kv_len=[900,40] causal=false jitter=3", "kv_len=[900,40] varlen=false",
        "kv_len=2 batch=1000 varlen=true head_dim=8"})
    expect_clean_run("chip=h100 heads=4 kv_heads=2 " + keys);
}

TEST(Fa3Varlen, ItHasOnlyTheDynamicScheduler) {
  expect_refused_keys("chip=h100 varlen=true scheduler=single_tile", 2, "dynamic_persistent");
}

TEST(Fa3Dims, PairsThatFa3HasNoKernelForAreRefused) {
  for (const std::string dims : {"128 v_head_dim=64", "128 v_head_dim=256", "96 v_head_dim=88", "192 v_head_dim=96",
                                 "192 v_head_dim=136", "256 v_head_dim=128", "128 v_head_dim=512"})
    expect_refused_keys("chip=h100 head_dim=" + dims, 2, "FA3 has no kernel for head_dim");
  for (const std::string dims : {"136 v_head_dim=104", "32 v_head_dim=64", "64 v_head_dim=96"})
    expect_clean_run("chip=h100 heads=2 kv_heads=1 kv_len=100 head_dim=" + dims);
}

}  // namespace
}  // namespace attnsim::test
