// What whole runs of a layer or a step report, store and sweep.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "base/files/files.h"
#include "base/text/csv.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

class ModelResults : public testing::TestWithParam<std::string> {
 protected:
  /// Three layers with a window and two without.
  std::string small_step() const {
    const std::string config = folder_.write("small.json", R"({"model_type": "gemma2", "hidden_size": 128,
        "intermediate_size": 128, "num_attention_heads": 2, "num_hidden_layers": 5, "sliding_window": 64, "vocab_size": 256})");
    return fmt::format("chip={} kernel=step model={} batch=2 kv_len=200", GetParam(), config);
  }

  /// Keys for a copy of a golden layer in the folder `checkpoint`.
  std::string copied_layer() const {
    std::filesystem::copy(source_path("tests/kernels/workloads/layer/golden/mixtral"), folder_.path("checkpoint"));
    return fmt::format("chip={0} kernel=layer weights={1} input={1}/input.npy", GetParam(), folder_.path("checkpoint"));
  }

  static CliResult command(const std::string& words) { return run_cli(split(words, " ")); }

  TempDir folder_;
};

TEST_P(ModelResults, AStepCountsEachKindAsOftenAsTheModelHasIt) {
  const nlohmann::json result = run_keys(small_step());
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["model"]["type"], "gemma2");
  EXPECT_EQ(result["memory"]["fits"], true);
  const nlohmann::json& step = result["step"];
  ASSERT_EQ(step["layers"].size(), 2);
  const double sliding = step["layers"][0]["time_us"];
  const double full = step["layers"][1]["time_us"];
  const double head = step["head_us"];
  EXPECT_NEAR(sliding + full + head, result["time_us"], 1e-6);
  EXPECT_NEAR(step["tokens_per_second"], 2e6 / (3 * sliding + 2 * full + head), 1e-6);
  EXPECT_THAT(command("run --timing-only " + small_step()).out, HasSubstr("tokens per second"));
}

TEST_P(ModelResults, AModelThatDoesNotFitHasALayerButNoStep) {
  const std::string keys = fmt::format("--timing-only chip={} model=qwen3-0.6b kv_len=1m", GetParam());
  expect_refused_keys(keys + " kernel=step", 2, "would fit with kv_len=");
  const nlohmann::json layer = run_keys(keys + " kernel=layer kv_len=32 mlp=false mlp_size=1m");
  EXPECT_EQ(layer["memory"]["fits"], false);
  EXPECT_TRUE(layer["layer"]["tokens_per_second"].is_null());
}

TEST_P(ModelResults, ASweepHasTheWasteAndTheRate) {
  const std::string table = folder_.path("pages.csv");
  ASSERT_EQ(command(fmt::format("sweep {} --timing-only --vary page_size=0,128 --out {}", small_step(), table)).status,
            0);
  const std::vector<CsvRecord> rows = parse_csv(read_file(table), ',');
  const auto cell = [&](std::size_t row, const char* column) {
    return std::stod(rows.at(row).cells.at(std::ranges::find(rows[0].cells, column) - rows[0].cells.begin()));
  };
  EXPECT_EQ(cell(1, "cache_waste_bytes"), 0);
  // The window's 64 tokens lie in one page, and all 200 in two. A token takes 512 bytes.
  EXPECT_EQ(cell(2, "cache_waste_bytes"), 2 * (3 * 64 + 2 * 56) * 512);
  EXPECT_GT(cell(2, "tokens_per_second"), 0);
}

TEST_P(ModelResults, ATraceReplaysWithoutTheCheckpoint) {
  const std::string trace = folder_.path("layer.trace");
  ASSERT_EQ(command(fmt::format("run {} --trace {}", copied_layer(), trace)).status, 0);
  std::filesystem::rename(folder_.path("checkpoint"), folder_.path("moved"));
  const CliResult replay = command("replay " + trace);
  EXPECT_EQ(replay.status, 0) << replay.err;
  EXPECT_THAT(replay.out + replay.err, HasSubstr("verified"));
  EXPECT_THAT(command("replay " + trace + " routing=balanced q_len=2").err, HasSubstr("only the parts"));
  EXPECT_EQ(command(fmt::format("replay {} routing=balanced q_len=2 weights={}", trace, folder_.path("moved"))).status,
            0);
}

TEST_P(ModelResults, ASweepNoticesANewCheckpoint) {
  const std::string sweep =
      fmt::format("sweep {} --vary seed=1 --resume --out {}", copied_layer(), folder_.path("a.csv"));
  ASSERT_EQ(command(sweep).status, 0);
  EXPECT_THAT(command(sweep).err, testing::Not(HasSubstr("set aside")));
  const std::string weights = folder_.path("checkpoint/model.safetensors");
  std::filesystem::last_write_time(weights, std::filesystem::last_write_time(weights) + std::chrono::seconds(1));
  EXPECT_THAT(command(sweep).err, HasSubstr("set aside"));
}

INSTANTIATE_TEST_SUITE_P(Chips, ModelResults, testing::Values("h100", "blackhole"),
                         [](const auto& chip) { return chip.param; });

TEST(AttentionsCache, HasItsWasteInTheResult) {
  for (const std::string kernel : {"kernel=flash_decode", "kernel=resident_decode", "chip=h100"}) {
    const nlohmann::json memory = run_keys(kernel + " --timing-only kv_len=100 page_size=64")["memory"];
    EXPECT_EQ(memory["cache_bytes"], 100 * 4096) << kernel;
    EXPECT_EQ(memory["cache_waste_bytes"], 28 * 4096) << kernel;
  }
}

}  // namespace
}  // namespace attnsim::test
