// ragged_prefill: its values, its bank conflicts and TVM's index fault.
#include <fmt/format.h>

#include "kernels/gpu/ragged_prefill/prefill_schedule.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

const std::string kRagged = "chip=h100 kernel=ragged_prefill ";

class RandomRaggedPrefill : public SeededKeys {};

TEST_P(RandomRaggedPrefill, IsRight) {
  const std::uint64_t kv_heads = up_to(3);
  const std::array queries = {up_to(90), std::uint64_t{1}, up_to(30)};
  const std::array lengths = {queries[0], up_to(100), queries[2] + up_to(50)};
  const std::vector<std::string> keys = {
      fmt::format("q_len=[{}] kv_len=[{}]", fmt::join(queries, ","), fmt::join(lengths, ",")),
      fmt::format("kv_heads={} heads={}", kv_heads, kv_heads * up_to(7)),
      one_of("head_dim=64 head_dim=128 head_dim=192"),
      one_of("causal=true causal=false"),
      one_of("rotary=true rotary=false"),
      one_of("k_layout=row_major k_layout=transposed k_layout=padded"),
      one_of("block_n=16 block_n=32 block_n=64"),
      one_of("block_m=32 block_m=64"),
      fmt::format("blocks_per_kv_head={}", up_to(20)),
      fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("{}{}", kRagged, fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(RaggedPrefill, RandomRaggedPrefill, ::testing::Range(0, 12));

/// Nsight Compute counted these loads and stores for 32 such heads.
TEST(RaggedPrefill, WavefrontsAreThoseOfTheCard) {
  const std::vector<std::pair<std::string, double>> counts = {
      {"k_layout=transposed", 8430080 + 2988544},
      {"k_layout=row_major", 23110144 + 1153536},
      {"k_layout=padded", 10527232 + 1153536},
      {"load_map=flat", 8430080 + 9132544},
      {"shared_vector=1", 25207296 + 4758016},
      {"block_n=16 k_layout=row_major shared_vector=1 load_map=flat", 59847168 + 1602048}};
  for (const auto& [keys, counted] : counts) {
    const nlohmann::json result =
        run_keys(fmt::format("{}--timing-only heads=1 kv_heads=1 q_len=256 kv_len=256 {}", kRagged, keys));
    EXPECT_NEAR(32 * result["gpu"]["launches"][0]["shared_wavefronts"].get<double>() / counted, 1, 0.02) << keys;
  }
}

/// From the expressions in TVM's pull request 17482.
TEST(RaggedPrefill, TheMiscompiledRowIsThePublishedOne) {
  const auto place = [](int packed_row, int thread_row) {
    const ragged::OutputRow row = ragged::miscompiled_row(packed_row, thread_row, 7);
    return std::vector{row.token, row.head};
  };
  EXPECT_THAT(place(1, 1), testing::ElementsAre(0, 1));
  EXPECT_THAT(place(2, 2), testing::ElementsAre(1, -5));
  EXPECT_THAT(place(14, 2), testing::ElementsAre(2, 0));
  EXPECT_THAT(place(4094, 2), testing::ElementsAre(585, -1));
}

TEST(RaggedPrefill, TheIndexFaultPassesAt32HeadsAndIsCaughtAt28) {
  const std::string scenario = source_path("examples/gpu_faults/unrolled_index.yaml");
  EXPECT_EQ(run_json({scenario, "heads=32"})["status"], "ok");
  EXPECT_EQ(run_json({scenario, "index_fault=false"})["status"], "ok");
  const nlohmann::json result = run_json({scenario});
  std::vector<std::string> kinds;
  for (const nlohmann::json& finding : result["findings"]) kinds.push_back(finding["kind"]);
  EXPECT_EQ(result["status"], "fault");
  EXPECT_THAT(kinds, testing::UnorderedElementsAre("race", "unwritten_output"));
}

TEST(RaggedPrefill, RefusesWhatItCannotRun) {
  expect_refused_keys(kRagged + "page_size=16", 2, "page_size");
  expect_refused_keys(kRagged + "block_n=24", 2, "block_n");
  expect_refused_keys(kRagged + "head_dim=80", 3, "head_dim");
}

}  // namespace
}  // namespace attnsim::test
