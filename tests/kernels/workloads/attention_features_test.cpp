// The variants of attention: their reference, that the check misses none of them, and that no kernel ignores one.
#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/files/npy.h"
#include "kernels/workloads/attention/check/comparison.h"
#include "kernels/workloads/attention/reference.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

Workload workload_of(const std::string& keys, WorkloadDefaults defaults = {}) {
  std::map<std::string, std::string> values;
  for (const std::string& word : split(keys, " "))
    values[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  Settings settings(values, attention_keys());
  Inputs inputs;
  defaults.features = all_attention_features();
  return Workload::from(settings, inputs, defaults);
}

std::vector<float> tensor_row(const Tensor& tensor, std::uint32_t sequence, std::uint32_t head,
                              std::uint32_t position) {
  std::vector<float> row(tensor.width());
  tensor.read(sequence, head, position, 0, row);
  return row;
}

TEST(AttentionFeatures, TheReferenceFollowsTheirDefinitions) {
  const Workload work = workload_of(
      "heads=2 kv_heads=1 head_dim=8 v_head_dim=4 v_is_k=true kv_len=23 q_len=6 chunk=10 "
      "score_scale=0.7 soft_cap=2 sinks=true tensors=normal");
  const Array output = reference_attention(work, {}).output;
  for (std::uint32_t row = 0; row < 12; ++row) {
    const std::uint32_t position = 17 + row % 6;
    const std::vector<float> query = tensor_row(work.query, 0, row / 6, row % 6);
    double total = std::exp(work.sinks[row / 6]);
    std::vector<double> sums(4);
    for (std::uint32_t seen = position / 10 * 10; seen <= position; ++seen) {
      const std::vector<float> key = tensor_row(work.key, 0, 0, seen);
      const double weight =
          std::exp(2 * std::tanh(std::inner_product(query.begin(), query.end(), key.begin(), 0.0) * 0.7 / 2));
      total += weight;
      for (std::size_t i = 0; i < 4; ++i) sums[i] += weight * key[i];
    }
    for (std::size_t i = 0; i < 4; ++i) EXPECT_NEAR(output.values[4 * row + i], sums[i] / total, 1e-5) << row;
  }
}

class DroppedFeature : public SeededKeys {};

TEST_P(DroppedFeature, FailsTheCheckEvenAtTensixPrecision) {
  const Precision tensix = {.query_bits = 6,
                            .score_bits = 7,
                            .rounds_operands = true,
                            .has_bf16_accumulator = true,
                            .sum_roundings = 30,
                            .block_keys = 128};
  const std::map<std::string, std::function<void(Workload&)>> drops = {
      {"soft_cap=50", [](Workload& work) { work.soft_cap = 0; }},
      {"soft_cap=5", [](Workload& work) { work.soft_cap = 0; }},
      {"sinks=true", [](Workload& work) { work.sinks.clear(); }},
      {"sinks=1", [](Workload& work) { std::ranges::reverse(work.sinks); }},
      {"score_scale=0.15", [](Workload& work) { work.score_scale = 0; }},
      {"chunk=1000", [](Workload& work) { work.chunk = 999; }}};
  for (const auto& [key, drop] : drops) {
    const Workload work = workload_of(
        fmt::format("heads=8 kv_heads=2 head_dim=64 kv_len={} seed={} {}", 1100 + up_to(800), GetParam(), key));
    Workload without = work;
    drop(without);
    const Array output = reference_attention(without, {}).output;
    for (const Precision& precision : {Precision{}, tensix})
      EXPECT_FALSE(compare_attention(work, output, reference_attention(work, precision)).passed) << key;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, DroppedFeature, testing::Range(0, 3));

TEST(AttentionFeatures, AKernelThatLacksOneRefusesItByName) {
  const TempDir folder;
  const std::string table = "page_size=64 page_table=" + folder.write("table.npy", to_npy({{1, 1}, {0}}));
  for (const char* kernel :
       {"kernel=resident_decode ", "chip=h100 kernel=triton_sdpa ", "chip=h100 kernel=ragged_prefill "}) {
    for (const std::string name : {"soft_cap", "sinks", "chunk", "v_is_k"})
      expect_refused_keys(kernel + name + "=1 kv_len=64 causal=true", 3, name);
    expect_refused_keys(kernel + std::string("kv_format=fp8"), 3, "fp8");
    expect_refused_keys(kernel + table + " kv_len=64", 3, "page_table");
  }
  expect_refused_keys("kernel=flash_decode kv_format=fp8", 3, "fp8");
  expect_refused_keys("chip=h100 kernel=ragged_prefill score_scale=1", 3, "score_scale");
  expect_refused_keys("kernel=resident_decode sinks=true", 3, "kernel=flash_decode");
  expect_clean_run("kernel=resident_decode heads=4 kv_heads=1 kv_len=300 score_scale=0.3");
}

TEST(AttentionFeatures, AStepsRowsTakeTheLastPositionsOfEachSequence) {
  const Workload before =
      workload_of("heads=2 kv_heads=1 head_dim=2 v_head_dim=1 v_is_k=true kv_len=[5,9] q_len=[1,2]");
  const Workload work =
      before.after_append({{3, 4}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}}, {{3, 2}, {21, 22, 23, 24, 25, 26}}, {});
  EXPECT_THAT(tensor_row(work.query, 1, 1, 0), testing::ElementsAre(7, 8));
  EXPECT_THAT(tensor_row(work.key, 0, 0, 4), testing::ElementsAre(21, 22));
  EXPECT_THAT(tensor_row(work.key, 1, 0, 7), testing::ElementsAre(23, 24));
  EXPECT_THAT(tensor_row(work.value, 1, 0, 8), testing::ElementsAre(25));
  EXPECT_EQ(tensor_row(work.key, 1, 0, 6), tensor_row(before.key, 1, 0, 6));
}

class GivenPages : public testing::Test {
 protected:
  std::string with_table(const std::vector<float>& pages) const {
    return "heads=1 head_dim=32 kv_len=[40,90] page_size=32 page_table=" +
           folder_.write("table.npy", to_npy({{2, pages.size() / 2}, pages}));
  }

 private:
  TempDir folder_;
};

TEST_F(GivenPages, ASharedPageHasTheSameKeysForAll) {
  const Workload work = workload_of(with_table({7, 2, -1, 7, 4, 0}));
  EXPECT_EQ(work.page_table->used_pages(), 4);
  EXPECT_EQ(tensor_row(work.key, 0, 0, 31), tensor_row(work.key, 1, 0, 31));
  EXPECT_EQ(tensor_row(work.value, 0, 0, 5), tensor_row(work.value, 1, 0, 5));
  EXPECT_NE(tensor_row(work.key, 0, 0, 35), tensor_row(work.key, 1, 0, 35));
}

TEST_F(GivenPages, NothingMayBeAppendedToASharedPage) {
  const Workload work = workload_of(with_table({7, 2, -1, 7, 4, 0}));
  EXPECT_NO_THROW(work.check_appending({8, 58}));
  EXPECT_THROW(work.check_appending({9, 1}), InputError);
}

TEST_F(GivenPages, GivenKeysMustAgreeInASharedPage) {
  Array keys = {{2, 1, 90, 32}, std::vector<float>(2 * 90 * 32, 1)};
  const std::string table = with_table({7, 2, -1, 7, 4, 0});
  keys.values[32 * 32] = 9;
  EXPECT_NO_THROW(workload_of(table, {.key = std::make_shared<Array>(keys)}));
  keys.values[31 * 32] = 9;
  EXPECT_THROW(workload_of(table, {.key = std::make_shared<Array>(keys)}), InputError);
}

TEST_F(GivenPages, ABadTableIsRefused) {
  expect_refused_keys("kernel=flash_decode " + with_table({0, 1, 2, 3}), 2, "2 by at least 3");
  expect_refused_keys("kernel=flash_decode " + with_table({0, -1, 2, 3, 4, 5}), 2, "has -1 at [0, 1]");
  expect_refused_keys("kernel=flash_decode " + with_table({0, 1, 2, 3, 4.5, 5}), 2, "whole number");
}

}  // namespace
}  // namespace attnsim::test
