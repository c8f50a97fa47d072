// flash_decode and flash_prefill, run as a user would run them.
#include <fmt/format.h>

#include "base/files/npy.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

const std::string kTree =
    "kernel=flash_decode heads=8 kv_heads=2 head_dim=64 kv_len=[17,700] page_size=64 block_tiles=2";
const std::string kTokens =
    "kernel=flash_decode heads=8 kv_heads=2 head_dim=64 kv_len=[17,500] q_len=[2,19] soft_cap=4 sinks=true";
const std::string kCausal = "kernel=flash_prefill heads=2 kv_heads=1 head_dim=64 kv_len=300 grid=2x1";
const std::string kChain =
    "kernel=flash_prefill heads=2 kv_heads=1 head_dim=32 kv_len=200 q_chunk=32 causal=false grid=5x1";

TEST(Flash, IsRightOnBothChipsUnderJitter) {
  for (const std::string& keys : {kTree, kTokens, kCausal, kChain}) {
    for (const char* chip : {"blackhole", "wormhole"}) {
      for (const int jitter : {0, 1, 2}) expect_clean_run(fmt::format("{} chip={} jitter={}", keys, chip, jitter));
    }
  }
}

TEST(Flash, TimingOnlyTakesTheSameCycles) {
  for (const std::string& keys : {kTree, kTokens, kCausal, kChain})
    EXPECT_EQ(run_keys(keys)["cycles"], run_keys(keys + " --timing-only")["cycles"]) << keys;
}

class RandomShape : public SeededKeys {
 protected:
  std::string common_keys(std::uint64_t most_group) {
    const std::uint64_t kv_heads = up_to(3);
    const std::vector<std::string> keys = {fmt::format("kv_heads={} heads={}", kv_heads, kv_heads * up_to(most_group)),
                                           one_of("head_dim=32 head_dim=80 head_dim=7"),
                                           one_of("v_is_k=false v_head_dim=48 v_is_k=true"),
                                           one_of("kv_format=bf16 kv_format=bfp8_b kv_format=bfp4_b"),
                                           one_of("page_size=0 page_size=32 page_size=96"),
                                           one_of("window=0 window=0 window=5 window=100"),
                                           one_of("causal=true causal=false"),
                                           one_of("kv_read=tile kv_read=block"),
                                           one_of("fp32_dst=true fp32_dst=false"),
                                           one_of("fidelity=LoFi fidelity=HiFi2 fidelity=HiFi4"),
                                           one_of("grid=1x1 grid=3x1 grid=8x4"),
                                           one_of("chip=blackhole chip=wormhole"),
                                           fmt::format("block_tiles={}", up_to(9)),
                                           fmt::format("cb_blocks={} jitter={}", up_to(3), GetParam())};
    return fmt::format("{}", fmt::join(keys, " "));
  }
};

TEST_P(RandomShape, DecodeIsRight) {
  const std::string keys = common_keys(GetParam() % 2 == 0 ? 5 : 40);
  const std::array lengths = {up_to(900), up_to(70)};
  expect_clean_run(
      fmt::format("kernel=flash_decode {} kv_len=[{}] q_memory={}", keys, fmt::join(lengths, ","), one_of("dram l1")));
}

TEST_P(RandomShape, PrefillIsRight) {
  const std::string keys = common_keys(2);
  const std::array lengths = {up_to(300), up_to(70)};
  const std::array queries = {up_to(lengths[0]), lengths[1]};
  const std::uint64_t chunk = 32 * up_to(4);
  expect_clean_run(fmt::format("kernel=flash_prefill {} kv_len=[{}] q_len=[{}] q_chunk={} q_format={}", keys,
                               fmt::join(lengths, ","), fmt::join(queries, ","), chunk, one_of("bf16 bfp8_b")));
}

TEST_P(RandomShape, DecodeOfSeveralTokensIsRight) {
  const std::string keys = common_keys(GetParam() % 3 == 0 ? 40 : 5);
  const std::array lengths = {40 + up_to(500), up_to(70), 4 + up_to(200)};
  const std::array<std::uint64_t, 3> queries = {up_to(GetParam() % 3 == 0 ? 4 : 40), 1, up_to(4)};
  const std::array features = {one_of("soft_cap=0 soft_cap=3 soft_cap=50"), one_of("sinks=true sinks=false"),
                               one_of("score_scale=0.05 score_scale=1"), one_of("max_kv_sharers=2 max_kv_sharers=99")};
  expect_clean_run(fmt::format("kernel=flash_decode {} kv_len=[{}] q_len=[{}] {}", keys, fmt::join(lengths, ","),
                               fmt::join(queries, ","), fmt::join(features, " ")));
}

TEST_P(RandomShape, PrefillWithACapOrSinksIsRight) {
  const std::string keys = common_keys(2);
  const std::array features = {fmt::format("kv_len={}", up_to(200)), one_of("soft_cap=0 soft_cap=3 soft_cap=50"),
                               one_of("sinks=true sinks=false"), one_of("score_scale=0.05 score_scale=1")};
  expect_clean_run(fmt::format("kernel=flash_prefill {} {}", keys, fmt::join(features, " ")));
}

TEST_P(RandomShape, ChunksAreRightWhereverTheyEnd) {
  const std::array numbers = {up_to(9), up_to(100), 30 + up_to(300), up_to(30)};
  expect_clean_run(
      fmt::format("kernel=flash_decode head_dim=32 kv_heads=2 heads={} chunk={} kv_len=[{},{}] q_len=[{},1] grid=4x2",
                  2 * numbers[0], numbers[1], numbers[2], numbers[2] + 1, numbers[3]));
}

TEST_P(RandomShape, SharedPagesAreRight) {
  Array table = {{3, 10}, std::vector<float>(30)};
  for (float& page : table.values) page = static_cast<float>(up_to(25));
  const TempDir folder;
  const std::array lengths = {up_to(320), up_to(320), up_to(320)};
  expect_clean_run(
      fmt::format("kernel={} heads=4 kv_heads=2 head_dim=32 kv_len=[{}] q_len=1 page_size=32 page_table={} {}",
                  GetParam() % 3 == 0 ? "flash_prefill" : "flash_decode", fmt::join(lengths, ","),
                  folder.write("table.npy", to_npy(table)), one_of("kv_read=block v_is_k=true window=50")));
}

INSTANTIATE_TEST_SUITE_P(Flash, RandomShape, ::testing::Range(0, 12));

TEST(Flash, ALongSumInBf16KeepsGrowing) {
  const std::string keys = " heads=2 kv_heads=1 head_dim=32 kv_len=32768 block_tiles=1 grid=1x1";
  EXPECT_LT(run_keys("kernel=flash_decode" + keys)["check"]["rel_error"], 0.03);
  EXPECT_LT(run_keys("kernel=flash_prefill q_len=40" + keys)["check"]["rel_error"], 0.03);
}

double dram_bytes(const std::string& keys) { return run_keys(keys + " --timing-only")["traffic"]["dram_read_bytes"]; }

TEST(Flash, DecodeReadsTheCacheOnce) {
  const std::string keys = "kernel=flash_decode heads=8 kv_heads=2 head_dim=128 kv_len=4096 q_memory=l1";
  constexpr double kKeyBytes = 2 * 4096 * 128 * 2;
  EXPECT_EQ(dram_bytes(keys), 2 * kKeyBytes);
  EXPECT_EQ(dram_bytes(keys + " kv_read=block"), 2 * kKeyBytes);
  EXPECT_EQ(dram_bytes(keys + " v_is_k=true v_head_dim=64"), kKeyBytes);
  EXPECT_EQ(dram_bytes(keys + " window=1024"), kKeyBytes / 2);
}

TEST(Flash, DecodeReadsAKvHeadOnceForAllItsQueries) {
  const std::string keys = "kernel=flash_decode kv_heads=2 head_dim=64 kv_len=[1024,512] q_memory=l1 ";
  constexpr double kCacheBytes = 2 * 2 * (1024 + 512) * 64 * 2;
  EXPECT_EQ(dram_bytes(keys + "heads=8 q_len=4"), kCacheBytes);
  EXPECT_EQ(dram_bytes(keys + "heads=8 q_len=[1,200]"), kCacheBytes);
  EXPECT_EQ(dram_bytes(keys + "heads=256 v_is_k=true max_kv_sharers=4"), kCacheBytes / 2);
  EXPECT_EQ(dram_bytes(keys + "heads=256 v_is_k=true"), 2 * kCacheBytes);
}

TEST(Flash, ASharedPageTakesRoomOnce) {
  Array table = {{64, 1024}, {}};
  for (int i = 0; i < 64 * 1024; ++i) table.values.push_back(static_cast<float>(i % 1024));
  const TempDir folder;
  const std::string keys = "kernel=flash_decode batch=64 kv_len=1m window=32 page_size=1024 --timing-only";
  expect_refused_keys(keys, 2, "do not fit in DRAM");
  EXPECT_EQ(run_keys(keys + " page_table=" + folder.write("table.npy", to_npy(table)))["status"], "ok");
}

TEST(Flash, PrefillTakesChunksThatEndWithItsOwn) {
  const std::string keys = "kernel=flash_prefill heads=2 kv_heads=1 head_dim=32 kv_len=300 q_chunk=64 chunk=";
  expect_clean_run(keys + "128");
  expect_refused_keys(keys + "100", 3, "ends within a q_chunk");
}

TEST(Flash, AChainReadsItsKeysOnce) {
  constexpr double kOperandBytes = 512 * 32 * 2;
  EXPECT_EQ(dram_bytes("kernel=flash_prefill heads=1 head_dim=32 kv_len=512 causal=false"), 3 * kOperandBytes);
}

TEST(Flash, RefusesWithAReason) {
  for (const auto& [keys, reason] : {std::pair("kernel=flash_decode chunk=64 window=32", "has no window"),
                                     std::pair("kernel=flash_decode block_tiles=256", "do not fit in L1"),
                                     std::pair("kernel=flash_decode batch=4096 kv_len=1000000", "do not fit in DRAM"),
                                     std::pair("kernel=flash_decode v_is_k=true v_head_dim=256", "at most head_dim"),
                                     std::pair("kernel=flash_decode chip.circular_buffers=8", "has only 8"),
                                     std::pair("kernel=flash_prefill q_chunk=48", "multiple of 32")}) {
    expect_refused_keys(keys, 2, reason);
  }
}

TEST(Flash, ItsPartsCanBeReplaced) {
  const std::string folder = source_path("kernels/tensix/flash_decode/device");
  expect_clean_run(
      fmt::format("{0} reader={1}/reader.cpp compute={1}/compute.cpp writer={1}/writer.cpp", kTree, folder));
  expect_clean_run(
      fmt::format("{0} reader={1}/reader_extended.cpp compute={1}/compute_extended.cpp writer={1}/writer_extended.cpp",
                  kTokens, folder));
}

}  // namespace
}  // namespace attnsim::test
