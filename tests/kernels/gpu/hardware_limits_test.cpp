// Copies and barriers that no H100 can do, and their legal neighbours. The kernel is in limits/limits.cpp.
#include <gtest/gtest.h>

#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

/// "ok", or the first finding's kind and the mark of its line.
std::string limit_broken_by(const std::vector<std::string>& parameters) {
  std::vector<std::string> keys = {"chip=h100", "kernel=" + source_path("tests/kernels/gpu/limits/limits.cpp")};
  for (const std::string& parameter : parameters) keys.push_back("param." + parameter);
  const nlohmann::json result = run_json(keys);
  if (result["findings"].empty()) return result["status"];
  const std::string text = result["findings"][0]["text"];
  return result["findings"][0]["kind"].get<std::string>() + " at " + text.substr(text.rfind("// ") + 3);
}

TEST(GpuLimitsTest, TmaCopiesBoxesAndNotScatteredRows) {
  EXPECT_EQ(limit_broken_by({"page=8"}), "ok");
  EXPECT_EQ(limit_broken_by({"page=2"}), "ok");
  EXPECT_EQ(limit_broken_by({"page=2", "step=3"}), "bad_transfer at tma");
  EXPECT_EQ(limit_broken_by({"page=1", "step=3"}), "bad_transfer at tma");
  EXPECT_EQ(limit_broken_by({"stride=-4096"}), "bad_transfer at tma");
  EXPECT_EQ(limit_broken_by({"page=1", "step=3", "cp_async=1"}), "ok");
}

TEST(GpuLimitsTest, ABoxHasAtMost256RowsOf2048Bytes) {
  EXPECT_EQ(limit_broken_by({"rows=256"}), "ok");
  EXPECT_EQ(limit_broken_by({"rows=257"}), "bad_transfer at tma");
  EXPECT_EQ(limit_broken_by({"bytes=2048", "pitch=2048"}), "ok");
  EXPECT_EQ(limit_broken_by({"bytes=2064", "pitch=2064"}), "bad_transfer at tma");
}

TEST(GpuLimitsTest, ABoxLandsOnAMultipleOf128BytesAndMovesMultiplesOf16) {
  EXPECT_EQ(limit_broken_by({"target=128", "source=16", "stride=80", "bytes=16"}), "ok");
  for (const char* fault : {"target=2", "target=64", "source=8", "stride=4104", "bytes=24", "pitch=72"})
    EXPECT_EQ(limit_broken_by({fault}), "misaligned at tma") << fault;
  EXPECT_EQ(limit_broken_by({"rows=3", "pitch=64", "stage=1"}), "misaligned at tma");
}

TEST(GpuLimitsTest, AContiguousCopyNeedsOnlyMultiplesOf16) {
  EXPECT_EQ(limit_broken_by({"rows=513", "pitch=64", "stride=64", "stage=1"}), "ok");
  EXPECT_EQ(limit_broken_by({"rows=1", "target=16"}), "ok");
  EXPECT_EQ(limit_broken_by({"rows=1", "target=8"}), "misaligned at tma");
}

TEST(GpuLimitsTest, AClusterLiesWithinItsGrid) { EXPECT_EQ(limit_broken_by({"cluster=2"}), "compute_state at tma"); }

TEST(GpuLimitsTest, CpAsyncMovesAlignedWords) {
  EXPECT_EQ(limit_broken_by({"cp_async=1", "target=4", "source=4", "bytes=12", "pitch=20"}), "ok");
  for (const char* fault : {"target=2", "source=2", "stride=4098", "bytes=6", "pitch=66"})
    EXPECT_EQ(limit_broken_by({"cp_async=1", fault}), "misaligned at cp_async") << fault;
}

TEST(GpuLimitsTest, ANamedBarrierCountsWholeWarps) {
  EXPECT_EQ(limit_broken_by({"named=160", "arriving=32"}), "ok");
  EXPECT_EQ(limit_broken_by({"named=129", "arriving=1"}), "mbarrier at sync");
  EXPECT_EQ(limit_broken_by({"named=160", "arriving=16"}), "mbarrier at arrive");
  EXPECT_EQ(limit_broken_by({"named=1056"}), "mbarrier at sync");
}

TEST(GpuLimitsTest, AnMbarrierCountsArrivalsAndBytesInTwentyBits) {
  for (const char* fault : {"count=1048576", "expected=1048576"}) {
    const nlohmann::json first = run_json({"chip=h100", "kernel=" + source_path("tests/kernels/gpu/limits/limits.cpp"),
                                           std::string("param.") + fault})["findings"][0];
    EXPECT_TRUE(first["message"].get<std::string>().ends_with("at most 1048575")) << first;
    EXPECT_TRUE(first["text"].get<std::string>().ends_with("// expect")) << first;
  }
}

TEST(GpuLimitsTest, WgmmaMayReadWhatItsGroupJustStored) { EXPECT_EQ(limit_broken_by({"rows=64"}), "ok"); }

TEST(GpuLimitsTest, WgmmaTakesE4m3OnlyWithARowForEachNAndInStepsOf32) {
  EXPECT_EQ(limit_broken_by({"rows=64", "element_bytes=1"}), "ok");
  for (const char* fault : {"row_per_k=1", "bytes=48", "element_bytes=4"})
    EXPECT_EQ(limit_broken_by({"rows=64", "element_bytes=1", fault}), "compute_state at wgmma") << fault;
}

TEST(GpuLimitsTest, GemmLoadsATallTileInSeveralBoxes) {
  const nlohmann::json result =
      run_json({"chip=h100", "kernel=gemm", "m=16", "n=640", "k=128", "block_m=16", "block_n=512"});
  EXPECT_EQ(result["status"], "ok");
}

}  // namespace
}  // namespace attnsim::test
