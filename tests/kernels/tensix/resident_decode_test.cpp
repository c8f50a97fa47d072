#include <gmock/gmock.h>

#include <cmath>

#include "base/files/files.h"
#include "base/files/npy.h"
#include "base/text/text.h"
#include "models/common/numbers/normal.h"
#include "models/common/numbers/random.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

nlohmann::json decode(const std::string& keys) { return run_json(split(keys, " ")); }

void expect_right(const std::string& keys) {
  const nlohmann::json result = decode(keys);
  EXPECT_EQ(result["status"], "ok") << keys;
  EXPECT_LT(result["check"]["rel_error"], 0.02) << keys;
  EXPECT_EQ(result["findings"].dump(), "[]") << keys;
}

class ShapeTest : public testing::TestWithParam<const char*> {};

TEST_P(ShapeTest, IsRightAndRaisesNothing) { expect_right(GetParam()); }

INSTANTIATE_TEST_SUITE_P(
    ResidentDecode, ShapeTest,
    testing::Values("kv_len=1", "kv_len=33", "kv_len=700", "kv_len=8192", "model=qwen2-7b kv_len=700",
                    "head_dim=64 kv_len=700", "head_dim=256 kv_len=700", "head_dim=80 kv_len=100", "kv_len=[17,900,64]",
                    "q_len=32 kv_len=256", "q_len=20 kv_len=650", "q_len=[1,7] kv_len=[40,99] causal=false",
                    "page_size=96 kv_len=2000", "heads=80 kv_heads=2 kv_len=64", "kv_format=bfp8_b kv_len=700",
                    "kv_format=bfp4_b kv_len=700 kv_read=tile page_size=32", "chip=wormhole kv_len=700",
                    "fp32_dst=false fidelity=HiFi2 kv_len=700", "batch=10 grid=2x1 kv_len=40",
                    "heads=4 kv_heads=1 block_tiles=1 kv_len=[1030,32k] grid=1x1",
                    "heads=8 kv_heads=1 head_dim=32 kv_len=256k"));

TEST(ResidentDecodeTest, SeededShapesAreRightUnderSeededSchedules) {
  Random random(7);
  const auto pick = [&](const char* key, std::uint64_t count, std::uint64_t scale = 1, std::uint64_t first = 1) {
    return std::string(key) + "=" + std::to_string((first + random.below(count)) * scale) + " ";
  };
  for (int round = 0; round < 25; ++round) {
    std::string keys = "kv_heads=2 " + pick("heads", 5, 2);
    keys += pick("head_dim", 12, 16);
    keys += pick("kv_len", 600, 1, 32);
    keys += pick("q_len", round % 2 == 0 ? 1 : 32);
    keys += pick("block_tiles", 5);
    keys += pick("cb_blocks", 3);
    keys += pick("page_size", 4, 32, 0);
    expect_right(keys + pick("jitter", 1000));
  }
}

TEST(ResidentDecodeTest, AUsersTensorsGiveWhatAPlainLoopGives) {
  constexpr std::size_t kKeys = 45;
  constexpr std::size_t kDim = 48;
  const auto tensor = [](std::uint64_t seed, std::size_t heads, std::size_t length) {
    Array array = {{1, heads, length, kDim}, std::vector<float>(heads * length * kDim)};
    fill_normal(seed, 0, array.values);
    return array;
  };
  const Array q = tensor(1, 2, 3);
  const Array k = tensor(2, 1, kKeys);
  const Array v = tensor(3, 1, kKeys);
  const TempDir folder;
  ASSERT_EQ(run_cli({"run", "query=" + folder.write("q.npy", to_npy(q)), "key=" + folder.write("k.npy", to_npy(k)),
                     "value=" + folder.write("v.npy", to_npy(v)), "--output", folder.path("out.npy")})
                .status,
            0);
  const std::string bytes = read_file(folder.path("out.npy"));
  const Array out = NpyView(bytes, "out").to_array();
  ASSERT_EQ(out.shape, q.shape);
  for (std::size_t row = 0; row < 6; ++row) {
    std::vector<double> sums(kDim);
    double total = 0;
    for (std::size_t key = 0; key <= kKeys - 3 + row % 3; ++key) {
      double score = 0;
      for (std::size_t d = 0; d < kDim; ++d) score += q.values[row * kDim + d] * k.values[key * kDim + d];
      const double weight = std::exp(score / std::sqrt(kDim));
      total += weight;
      for (std::size_t d = 0; d < kDim; ++d) sums[d] += weight * v.values[key * kDim + d];
    }
    for (std::size_t d = 0; d < kDim; ++d) EXPECT_NEAR(out.values[row * kDim + d], sums[d] / total, 0.015);
  }
}

TEST(ResidentDecodeTest, CyclesAreTheSameWithoutValuesChecksOrTracing) {
  const TempDir folder;
  const std::string keys = "kv_len=1500 page_size=64 ";
  const nlohmann::json cycles = decode(keys)["cycles"];
  for (const std::string& variant : {std::string(), std::string("--timing-only"), std::string("check_ordering=false"),
                                     "--trace " + folder.path("t")}) {
    EXPECT_EQ(decode(keys + variant)["cycles"], cycles) << variant;
  }
  EXPECT_TRUE(decode(keys + "--timing-only")["check"].is_null());
}

TEST(ResidentDecodeTest, EachBlockIsOneTransactionAndTheCacheIsReadOnce) {
  const nlohmann::json traffic = decode("--timing-only")["traffic"];
  // For each head: its four queries' activation tiles, four constants, and the cache.
  EXPECT_EQ(traffic["dram_read_bytes"], 8 * (16 * 2048 + 4 * 2048 + 2 * 8192 * 128 * 2));
  EXPECT_EQ(traffic["noc_transactions"], 8 * (1 + 3 + 2 * 16 + 1));
}

TEST(ResidentDecodeTest, ReadingByTileIsSlowerUnlessComputeHidesIt) {
  const nlohmann::json by_block = decode("--timing-only");
  const nlohmann::json by_tile = decode("--timing-only kv_read=tile");
  EXPECT_EQ(by_block["bound"], "compute");
  EXPECT_EQ(by_tile["bound"], "latency");
  EXPECT_GT(by_tile["cycles"], 1.3 * by_block["cycles"].get<double>());
  const std::string slow_exp = "--timing-only chip.exp_polynomial_cycles=20000 ";
  EXPECT_LT(decode(slow_exp + "kv_read=tile")["cycles"], 1.03 * decode(slow_exp)["cycles"].get<double>());
}

TEST(ResidentQueueTest, StopsResumesAndStaysResident) {
  expect_right("kv_len=100 grid=2x1 queue=[nop,attention,stop,resume,nop]");
  expect_right("kv_len=100 queue=[idle]");
}

TEST(ResidentQueueTest, AnAbortAtAnyMomentDrainsAndResumes) {
  for (const int delay : {0, 900, 4000, 9000, 15000, 40000}) {
    expect_right("kv_len=300 block_tiles=2 grid=1x1 queue=[attention,attention,delay:" + std::to_string(delay) +
                 ",abort,resume]");
  }
}

TEST(ResidentQueueTest, ADrainIssuesNothing) {
  const nlohmann::json result = decode("grid=1x1 queue=[attention,delay:20000,abort]");
  EXPECT_EQ(result["status"], "fault");
  EXPECT_LT(result["traffic"]["noc_transactions"], 10);
  EXPECT_EQ(result["traffic"]["dram_write_bytes"], 0);
}

TEST(ResidentQueueTest, RefusesWhatItCannotServeAndKeepsEarlierWork) {
  for (const auto& [step, reason] : {std::pair("opcode:99", "unknown opcode"), {"oversized", "staged buffers"}}) {
    const std::string keys = std::string("kv_len=100 grid=1x1 queue=[attention,") + step;
    const nlohmann::json refused = decode(keys + "]");
    EXPECT_EQ(refused["findings"][0]["kind"], "refused");
    EXPECT_THAT(refused["findings"][0]["message"], HasSubstr(reason));
    EXPECT_EQ(refused["traffic"]["dram_write_bytes"], 4 * 2048);
    EXPECT_EQ(decode(keys + ",resume]")["status"], "ok");
  }
}

TEST(ResidentDecodeTest, ACopyOfABuiltInPartCanReplaceIt) {
  const TempDir folder;
  std::string reader = read_file(source_path("kernels/tensix/resident_decode/device/reader.cpp"));
  const std::string keys =
      "kv_len=700 compute=" + source_path("kernels/tensix/resident_decode/device/compute.cpp") + " reader=";
  expect_right(keys + folder.write("copy.cpp", reader));
  reader.replace(reader.find("|| done == tiles"), 16, "");
  EXPECT_EQ(decode(keys + folder.write("hasty.cpp", reader))["findings"][0]["kind"], "missing_barrier");
}

}  // namespace
}  // namespace attnsim::test
