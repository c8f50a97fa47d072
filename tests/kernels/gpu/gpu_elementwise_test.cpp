// The layer's small kernels alone, and what every GPU kernel counts.
#include <fmt/format.h>

#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

TEST(GpuElementwise, WritesThatStayInL2DoNotLoadTheDram) {
  const nlohmann::json traffic =
      run_keys("chip=h100 kernel=elementwise op=silu_mul m=512 n=14336 --timing-only")["traffic"];
  EXPECT_EQ(traffic["dram_write_bytes"], 512 * 14336 * 2);
  EXPECT_LT(traffic["dram_utilisation"], 1);
}

TEST(GpuKernels, FlopsLeaveOutPadding) {
  EXPECT_EQ(run_keys("chip=h100 kernel=gemm m=1 n=128 k=128")["flops"], 2 * 128 * 128);
  for (const std::string kernel : {"fa3_paged", "triton_sdpa", "ragged_prefill"}) {
    EXPECT_EQ(run_keys("chip=h100 heads=1 head_dim=64 q_len=4 kv_len=4 causal=true kernel=" + kernel)["flops"],
              10 * 4 * 64)
        << kernel;
  }
}

TEST(GpuElementwise, IsRightAtAnyWidth) {
  for (const char* op : {"rmsnorm", "add_rmsnorm", "rope", "silu_mul"}) {
    for (const int n : {90, 9900})
      expect_clean_run(fmt::format("chip=h100 kernel=elementwise head_dim=18 m=3 op={} n={}", op, n));
  }
}

TEST(GpuElementwise, EveryMeasuredRowIsWithinAMicrosecondOr15Percent) {
  const nlohmann::json report =
      run_cli({"validate", source_path("tests/measured/h100/elementwise.csv"), "--json"}).json();
  EXPECT_EQ(report["simulated"], 49);
  for (const nlohmann::json& row : report["rows"]) {
    if (row["predicted"].is_null()) continue;
    const double measured = row["measured"];
    EXPECT_NEAR(row["predicted"], measured, std::max(1.0, 0.15 * measured)) << row["args"];
  }
}

TEST(GpuElementwise, EarlierCallsCostTimeButAreNotItsTraffic) {
  const std::string keys = "chip=h100 kernel=elementwise --timing-only m=1024";
  const nlohmann::json alone = run_keys(keys);
  const nlohmann::json later = run_keys(keys + " earlier_calls=3");
  EXPECT_GT(later["time_us"], 1.2 * alone["time_us"].get<double>());
  EXPECT_EQ(later["traffic"]["dram_write_bytes"], alone["traffic"]["dram_write_bytes"]);
}

}  // namespace
}  // namespace attnsim::test
