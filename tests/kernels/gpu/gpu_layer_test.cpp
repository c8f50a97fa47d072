// layer on a GPU, and its small kernels alone.
#include <fmt/format.h>

#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

class RandomGpuLayer : public SeededKeys {};

TEST_P(RandomGpuLayer, IsRight) {
  const std::uint64_t kv_heads = up_to(3);
  const std::array lengths = {up_to(3000), up_to(40), std::uint64_t{1}};
  const std::vector<std::string> keys = {
      GetParam() % 4 == 0 ? "batch=70 kv_len=33" : fmt::format("kv_len=[{}]", fmt::join(lengths, ",")),
      fmt::format("kv_heads={} heads={}", kv_heads, kv_heads * 2 * up_to(5)),
      fmt::format("hidden_size={}", 128 * up_to(10)),
      fmt::format("mlp_size={}", 128 * up_to(10)),
      one_of("head_dim=64 head_dim=128"),
      one_of("window=0 window=20 mlp=false"),
      one_of("page_size=0 page_size=1 page_size=48"),
      one_of("weight_bits=16 weight_bits=8 weight_bits=4"),
      one_of("zero_points=true weight_layout=plain"),
      fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("chip=h100 kernel=layer {}", fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(GpuLayer, RandomGpuLayer, ::testing::Range(0, 8));

TEST(GpuLayer, TheStagesAddUpToTheRun) {
  const nlohmann::json result = run_keys(
      "chip=h100 kernel=layer hidden_size=1032 mlp_size=200 heads=4 kv_heads=2 head_dim=48 v_head_dim=64 kv_len=2000");
  std::int64_t cycles = 0;
  for (const nlohmann::json& stage : result["stages"]) cycles += stage["cycles"].get<std::int64_t>();
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["stages"].size(), 12);
  EXPECT_EQ(result["cycles"], cycles);
}

TEST(GpuLayer, WritesThatStayInL2DoNotLoadTheDram) {
  const nlohmann::json traffic =
      run_keys("chip=h100 kernel=elementwise op=silu_mul m=512 n=14336 --timing-only")["traffic"];
  EXPECT_EQ(traffic["dram_write_bytes"], 512 * 14336 * 2);
  EXPECT_LT(traffic["dram_utilisation"], 1);
}

TEST(GpuLayer, FlopsLeaveOutPadding) {
  EXPECT_EQ(run_keys("chip=h100 kernel=gemm m=1 n=128 k=128")["flops"], 2 * 128 * 128);
  for (const std::string kernel : {"fa3_paged", "triton_sdpa", "ragged_prefill"}) {
    EXPECT_EQ(run_keys("chip=h100 heads=1 head_dim=64 q_len=4 kv_len=4 causal=true kernel=" + kernel)["flops"],
              10 * 4 * 64)
        << kernel;
  }
}

TEST(GpuLayer, RefusesWhatItCannotRun) {
  expect_refused_keys("chip=h100 kernel=layer hidden_size=100", 2, "multiples of 8");
  expect_refused_keys("chip=h100 kernel=layer kv_format=bfp8_b", 2, "kv_format");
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
