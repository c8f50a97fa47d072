#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

void expect_bound(const std::string& keys, const std::string& name, const std::string& reason) {
  const nlohmann::json result = run_keys("--timing-only " + keys);
  EXPECT_EQ(result["bound"], name) << keys << "\n" << result["bound_reason"];
  EXPECT_THAT(result["bound_reason"].get<std::string>(), testing::HasSubstr(reason)) << keys;
}

TEST(TensixBound, CoresThatReadTheSameBankAtOnceCrowdOneAfterAnother) {
  const std::string keys = "kernel=flash_decode batch=8 kv_len=2048 kv_format=bfp8_b block_tiles=4";
  expect_bound(keys + " kv_read=block", "dram", "crowd one bank after another");
  expect_bound(keys + " kv_read=tile", "dram", "is busy");
}

TEST(TensixBound, OneLongSequenceAmongShortOnesIsAnImbalance) {
  expect_bound("kernel=flash_decode kv_len=[4096,32,32,32] heads=4 kv_heads=1 max_cores_per_head=1", "imbalance",
               "the average core is done after");
}

TEST(TensixBound, IdleCoresAreCounted) {
  expect_bound("kv_len=2048 heads=8 kv_heads=2", "compute", "only 2 of 110 cores have work");
}

TEST(GpuBound, FewCtasLeaveTheChipUnderused) {
  expect_bound("chip=h100 kv_len=2048 splits=1", "underused", "only 8 of 132 SMs have work");
}

TEST(GpuBound, OneLongTileAmongShortOnesIsAnImbalance) {
  expect_bound("chip=h100 varlen=false kv_len=[8192,128,128,128,128,128,128,128,128,128,128,128,128,128,128,128]",
               "imbalance", "of the busiest one's work");
}

TEST(GpuBound, TheBusiestPipeIsNamed) {
  expect_bound("chip=h100 chip.sms=8 kernel=gemm m=512 k=1024 n=1024", "compute", "the tensor cores work");
  expect_bound("chip=h100 kernel=ragged_prefill kv_len=256 q_len=256", "shared_memory", "the tensor cores 0%");
}

}  // namespace
}  // namespace attnsim::test
