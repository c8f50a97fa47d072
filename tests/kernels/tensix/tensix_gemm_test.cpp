// gemm on Tensix, run as a user would run it.
#include <fmt/format.h>

#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

class RandomGemm : public SeededKeys {};

TEST_P(RandomGemm, IsRight) {
  const std::array forms = {"gemm_form=stream k_block_tiles=3",
                            "gemm_form=block out_blocks=2",
                            "activation_memory=l1 k_block_tiles=2",
                            "pairs_per_barrier=4",
                            "gemm_form=dram_sharded",
                            "gemm_form=dram_sharded activation_memory=l1 bias=true readers_per_bank=2",
                            "gemm_form=stream activation_memory=l1 bias=true",
                            "gemm_form=block bias=true"};
  const std::vector<std::string> keys = {forms.at(GetParam() % forms.size()),
                                         fmt::format("m={}", up_to(200)),
                                         fmt::format("k={}", up_to(600)),
                                         fmt::format("n={}", up_to(500)),
                                         one_of("weight_bits=16 weight_bits=8 weight_bits=4"),
                                         one_of("weight_layout=plain weight_layout=prepacked"),
                                         one_of("activation_format=bf16 activation_format=bfp8_b"),
                                         one_of("fp32_dst=true fp32_dst=false"),
                                         one_of("fidelity=LoFi fidelity=HiFi2 fidelity=HiFi4"),
                                         one_of("grid=1x1 grid=3x2 grid=2x5 grid=8x8"),
                                         one_of("chip=blackhole chip=wormhole"),
                                         fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("kernel=gemm {}", fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(TensixGemm, RandomGemm, ::testing::Range(0, 32));

TEST(TensixGemm, CutsAShareThatDoesNotFitInL1) { expect_clean_run("kernel=gemm m=900 k=320 n=900 grid=1x1"); }

TEST(TensixGemm, MulticastReadsEachOperandOnce) {
  for (const std::string form : {"stream", "block"}) {
    const nlohmann::json result =
        run_keys("kernel=gemm m=128 k=512 n=1024 weight_bits=4 --timing-only gemm_form=" + form);
    EXPECT_EQ(result["traffic"]["dram_read_bytes"], 4 * 16 * 2048 + 16 * 32 * 576) << form;
    EXPECT_EQ(result["traffic"]["dram_write_bytes"], 4 * 32 * 2048) << form;
  }
}

TEST(TensixGemm, CutsAndPadsAWideShard) {
  expect_clean_run("kernel=gemm gemm_form=dram_sharded m=40 k=330 n=5000 grid=1x1 bias=true");
}

TEST(TensixGemm, ShardedWeightsAreReadOnceAndNearDramsPeak) {
  // So wide a shard has more requests in flight than a bank's queue holds.
  const nlohmann::json result = run_keys(
      "kernel=gemm chip=wormhole gemm_form=dram_sharded activation_memory=l1 m=32 k=4096 n=14592 weight_bits=8 "
      "--timing-only");
  constexpr double kBytes = 128 * 456 * 1088;
  EXPECT_EQ(result["traffic"]["dram_read_bytes"], kBytes);
  EXPECT_EQ(result["traffic"]["dram_write_bytes"], 0);
  // tt-metal's report on saturating DRAM has 239 to 261 GB/s for such products.
  EXPECT_NEAR(kBytes / result["time_us"].get<double>() / 1000, 250, 20);
}

TEST(TensixGemm, ABarrierForEachPairIsSeveralTimesSlower) {
  const std::string keys = "kernel=gemm grid=1x1 k=3072 n=256 fidelity=HiFi4 --timing-only pairs_per_barrier=";
  const nlohmann::json each = run_keys(keys + "1");
  const nlohmann::json merged = run_keys(keys + "48 weight_layout=prepacked");
  EXPECT_EQ(each["bound"], "latency");
  EXPECT_GT(each["cycles"].get<double>() / merged["cycles"].get<double>(), 5);
  EXPECT_EQ(merged["traffic"]["noc_transactions"], 8 * (2 * 49 + 1));
}

TEST(TensixGemm, RefusesWithAReason) {
  expect_refused_keys("kernel=gemm weight_bits=5", 2, "weight_bits");
  expect_refused_keys("kernel=gemm activation_memory=l1 out_blocks=2", 2, "one block of the result");
  expect_refused_keys("kernel=gemm pairs_per_barrier=2 bias=true", 3, "bias");
  expect_refused_keys("kernel=gemm gemm_form=dram_sharded k=1m n=1m", 2, "do not fit in DRAM");
  expect_refused_keys("kernel=gemm pairs_per_barrier=2 k_block_tiles=2", 2, "a form of its own");
  expect_refused_keys("kernel=gemm m=8192 n=8192 out_blocks=1", 2, "do not fit in L1");
  expect_refused_keys("kernel=gemm k=1m n=1m", 2, "does not fit in DRAM");
}

}  // namespace
}  // namespace attnsim::test
