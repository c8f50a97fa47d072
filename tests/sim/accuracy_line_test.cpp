#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

/// The table that a run quotes, or "none".
std::string quoted_table(const std::string& keys) {
  const nlohmann::json accuracy = run_keys("--timing-only " + keys).at("accuracy");
  return accuracy.is_null() ? "none" : accuracy["table"].get<std::string>();
}

std::string printed_by(const std::string& words) { return run_cli(split(words + " --timing-only", " ")).out; }

TEST(AccuracyLine, QuotesATableOnlyOnItsOwnChip) {
  EXPECT_EQ(quoted_table("chip=h100 kv_len=64"), "fa3_paged");
  EXPECT_EQ(quoted_table("chip=h200 kv_len=64"), "none");
  EXPECT_EQ(quoted_table("chip=blackhole_p100 kernel=flash_decode kv_len=32"), "sdpa_decode");
  EXPECT_EQ(quoted_table("chip=blackhole kernel=flash_decode kv_len=32"), "none");
  EXPECT_EQ(quoted_table("chip=wormhole kernel=flash_decode kv_len=32"), "none");
  EXPECT_EQ(quoted_table("chip=wormhole kernel=noc_transfers"), "noc_point_to_point");
  EXPECT_THAT(printed_by("run chip=h200 kv_len=64"), HasSubstr("like this run: its kernel was timed only on h100"));
}

TEST(AccuracyLine, AChipIsKnownByItsFieldsAndNotByItsName) {
  const TempDir folder;
  EXPECT_EQ(quoted_table("kv_len=64 chip=" + folder.write("a.yaml", "base: h100\nname: mine\nsms: 132\n")),
            "fa3_paged");
  EXPECT_EQ(quoted_table("kv_len=64 chip=" + folder.write("b.yaml", "base: h100\nsms: 200\n")), "none");
  EXPECT_EQ(quoted_table("kv_len=64 chip=h200 chip.name=h100"), "none");
  EXPECT_THAT(printed_by("run chip=h100 chip.sms=66 kv_len=64"), HasSubstr("its sms is not that of the measured h100"));
}

TEST(AccuracyLine, QuotesNoTableForAFeatureThatItLacks) {
  for (const std::string feature : {"kv_len=[64,32]", "kv_len=64 window=32", "kv_len=64 append=1",
                                    "kv_len=64 head_dim=256", "kernel=gemm k=128 n=128 weight_bits=8"})
    EXPECT_EQ(quoted_table("chip=h100 " + feature), "none") << feature;
  EXPECT_EQ(quoted_table("chip=h100 kernel=gemm k=128 n=128 weight_bits=4"), "machete_w4a16");
  EXPECT_EQ(quoted_table("chip=blackhole_p100 kernel=flash_decode kv_len=32 kv_read=block"), "none");
  EXPECT_EQ(quoted_table("kernel=gemm k=32 n=32"), "none");
  EXPECT_EQ(quoted_table("kv_len=32 kv_format=bfp4_b"), "none");
  EXPECT_EQ(quoted_table("kv_len=32 queue=[delay:5000]"), "none");
}

TEST(AccuracyLine, SaysWhenEveryRowOfTheTableWasFitted) {
  EXPECT_THAT(printed_by("run kv_len=32"), HasSubstr("foundry_attention (2 rows from blackhole, all fitted)"));
  EXPECT_EQ(run_keys("--timing-only kv_len=32")["accuracy"]["all_fitted"], true);
  EXPECT_EQ(run_keys("--timing-only chip=h100 kv_len=64")["accuracy"]["all_fitted"], false);
}

TEST(AccuracyLine, TheTiesOfASweepSayWhatTheyRestOn) {
  const TempDir folder;
  const std::string sweep = "sweep kv_len=256 --no-rerun --vary page_size=64,128 --out ";
  EXPECT_THAT(printed_by(sweep + folder.path("a.csv") + " chip=h100"),
              HasSubstr("the model's measured error on this chip and kind of run"));
  EXPECT_THAT(printed_by(sweep + folder.path("b.csv") + " chip=h200"), HasSubstr("only equal times are ties"));
}

}  // namespace
}  // namespace attnsim::test
