// diff, init and completion, and what every command promises about its output files.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "base/files/files.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

TEST(DiffTest, NamesTheCauseOfWaitingThatGrew) {
  const TempDir folder;
  const nlohmann::json block = run_json({"kv_len=512", "--trace", folder.path("block.trace")});
  const nlohmann::json tile = run_json({"kv_len=512", "kv_read=tile"});
  const std::vector<std::string> files = {folder.path("block.trace"), folder.write("tile.json", tile.dump())};
  const nlohmann::json diff = run_cli({"diff", files[0], files[1], "--json"}).json();
  const auto noc_wait = [](const nlohmann::json& result) -> int {
    return result["slowest_core"]["processors"][0]["noc_wait"];
  };
  const nlohmann::json expected = {{"name", "brisc noc_wait"},
                                   {"a", noc_wait(block)},
                                   {"b", noc_wait(tile)},
                                   {"change", noc_wait(tile) - noc_wait(block)}};
  EXPECT_EQ(std::count(diff["waits"].begin(), diff["waits"].end(), expected), 1);
  EXPECT_THAT(run_cli({"diff", files[0], files[1]}).out, HasSubstr("brisc noc_wait grows most"));
}

TEST(DiffTest, ATraceHasTheZonesOfItsRun) {
  const TempDir folder;
  const std::string trace = folder.path("run.trace");
  const nlohmann::json live = run_json({"kernel=noc_transfers", "--trace", trace});
  const nlohmann::json zones =
      run_cli({"diff", folder.write("run.json", live.dump()), trace, "--json"}).json()["zones"];
  ASSERT_FALSE(zones.empty());
  for (const nlohmann::json& zone : zones) EXPECT_EQ(zone["a"], zone["b"]);
}

TEST(DiffTest, JudgesStagesByTimeWhereTheClocksDiffer) {
  const TempDir folder;
  const std::string a = folder.write("a.json", R"({"status": "ok", "cycles": 30, "time_us": 3,
    "stages": [{"name": "mlp", "cycles": 30, "time_us": 3}]})");
  const std::string b = folder.write("b.json", R"({"status": "ok", "cycles": 40, "time_us": 2,
    "stages": [{"name": "mlp", "cycles": 40, "time_us": 2}]})");
  EXPECT_THAT(run_cli({"diff", a, b}).out, HasSubstr("mlp falls most: by 1 us. The clocks differ"));
}

TEST(DiffTest, ComparesStagesByName) {
  const TempDir folder;
  const std::string a = folder.write("a.json", R"({"status": "ok", "cycles": 30, "time_us": 3,
    "stages": [{"name": "qkv", "cycles": 10}, {"name": "mlp", "cycles": 20}]})");
  const std::string b = folder.write("b.json",
                                     "\xEF\xBB\xBF"
                                     R"({"status": "ok", "cycles": 15, "time_us": 1.5,
    "stages": [{"name": "qkv", "cycles": 15}]})");
  const std::string text = run_cli({"diff", a, b}).out;
  EXPECT_THAT(text, HasSubstr("B is 2.000 times as fast as A. Of the stages, mlp falls most: by 20 cycles."));
  EXPECT_THAT(text, testing::ContainsRegex("qkv +10 +15 +\\+5 +\\+50.0%"));
  for (const std::string& bad : {std::string("status ok"), std::string(100'000, '['),
                                 std::string(R"({"cycles": 1, "time_us": 1, "stages": [3]})")})
    EXPECT_EQ(run_cli({"diff", a, folder.write("bad.json", bad)}).status, 2);
}

TEST(InitTest, WritesWhatRunsAndReplacesNothing) {
  const TempDir folder;
  const std::string file = folder.path("decode.yaml");
  EXPECT_EQ(run_cli({"init", "scenario", file, "kernel=flash_decode", "kv_len=64"}).status, 0);
  const std::string text = read_file(file);
  EXPECT_THAT(text, HasSubstr("# page_size: 0"));
  EXPECT_EQ(run_json({file}), run_json({"kernel=flash_decode", "kv_len=64"}));
  EXPECT_EQ(run_cli({"init", file}).status, 2);
  EXPECT_EQ(read_file(file), text);
}

TEST(InitTest, TheKernelSuitsTheChip) {
  const TempDir folder;
  for (const std::string chip : {"wormhole", "h100"}) {
    ASSERT_EQ(run_cli({"init", "kernel", folder.path(chip), "chip=" + chip}).status, 0);
    const nlohmann::json result = run_json({folder.path(chip)});
    EXPECT_EQ(result["chip"], chip);
    EXPECT_EQ(result["check"]["passed"], true);
  }
}

TEST(CompletionTest, KnowsCommandsOptionsKeysAndValues) {
  const auto offered = [](const std::string& line) { return run_cli({"completion", "--line=attnsim " + line}).out; };
  EXPECT_EQ(offered("sw"), "sweep\n");
  EXPECT_EQ(offered("sweep --res"), "--resume\n");
  EXPECT_EQ(offered("sweep --vary cb_"), "cb_blocks=\n");
  EXPECT_EQ(offered("run kernel=flash_decode max_cor"), "max_cores_per_head=\n");
  EXPECT_EQ(offered("run chip.clock"), "chip.clock_mhz=\n");
  EXPECT_EQ(offered("run kernel=flash_p"), "kernel=flash_prefill\n");
  EXPECT_EQ(offered("run kv_read=t"), "kv_read=tile\n");
  EXPECT_EQ(offered("run chip=h100 kernel=gemm scheduler="), "scheduler=whole_tiles\nscheduler=stream_k\n");
  EXPECT_EQ(offered("sweep --vary causal=true,f"), "causal=true,false\n");
  EXPECT_EQ(offered("list chips worm"), "wormhole\n");
  EXPECT_EQ(offered("run --trace "), "");
  const TempDir folder;
  EXPECT_EQ(offered("run " + folder.write("s.yaml", "kernel: layer") + " weight_b"), "weight_bits=\n");
  folder.write("scenario.yaml", "kernel: layer");
  EXPECT_EQ(offered("sweep " + folder.path() + " --vary 'weight_b"), "weight_bits=\n");
}

TEST(OutputFilesTest, CtrlCLeavesAReadableTrace) {
  const TempDir folder;
  const std::string trace = folder.path("run.trace");
  const RunningCli running({"run", "kv_len=1m", "--timing-only", "--trace", trace});
  wait_until([&] { return std::filesystem::exists(trace); });
  const CliResult run = running.finish(SIGINT);
  EXPECT_EQ(run.status, 128 + SIGINT);
  EXPECT_THAT(run.err, HasSubstr("run.trace holds the run up to cycle"));
  EXPECT_EQ(run_cli({"export", trace, "--jsonl", folder.path("events")}).status, 0);
  EXPECT_THAT(read_file(folder.path("events")), HasSubstr(R"("kind":"start")"));
}

TEST(OutputFilesTest, CtrlCEndsTheCompilerAndRemovesItsFolder) {
  for (const char* example : {"examples/starter", "examples/gpu_kernel"}) {
    const TempDir folder;
    const TempDir scratch;
    const std::string compiler =
        folder.write("cc", "#!/bin/sh\necho $$ >>" + folder.path("pid") + "\nexec sleep 100\n");
    std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
    const RunningCli running({"run", source_path(example)},
                             fmt::format("export TMPDIR={0} ATTNSIM_DEVICE_COMPILER={1} ATTNSIM_HOST_COMPILER={1}",
                                         scratch.path(), compiler));
    wait_until([&] { return std::filesystem::exists(folder.path("pid")) && !read_file(folder.path("pid")).empty(); });
    const CliResult run = running.finish(SIGINT);
    EXPECT_EQ(run.status, 128 + SIGINT) << example;
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path())) << example;
    EXPECT_NE(kill(std::stoi(read_file(folder.path("pid"))), 0), 0) << example;
  }
}

TEST(MemoryLimitTest, ASmallRunFitsUnderATightLimit) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer's own mappings do not fit";
#endif
  EXPECT_EQ(RunningCli({"run", "kv_len=64", "--timing-only"}, "ulimit -d 80000").finish().status, 0);
}

TEST(OutputFilesTest, AFullDiskLeavesTheEarlierFile) {
  for (const char* option : {"--report", "--output", "--trace"}) {
    const TempDir folder;
    const std::string file = folder.write("earlier", "kept");
    const CliResult run = RunningCli({"run", "kv_len=64", option, file}, "ulimit -f 8").finish();
    EXPECT_EQ(run.status, 2) << option;
    EXPECT_THAT(run.err, HasSubstr("cannot write"));
    EXPECT_EQ(read_file(file), "kept") << option;
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1) << option;
  }
}

TEST(OutputFilesTest, APrivateOneStaysPrivate) {
  namespace fs = std::filesystem;
  const TempDir folder;
  for (const char* option : {"--report", "--output", "--trace"}) {
    const std::string file = folder.write("private", "");
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(run_cli({"run", "kv_len=64", option, file}).status, 0);
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write) << option;
  }
}

TEST(OutputFilesTest, NoneReplacesAnInput) {
  const TempDir folder;
  const std::string scenario = folder.write("s.yaml", "kv_len: 64\n");
  EXPECT_EQ(run_cli({"run", scenario, "--report", scenario}).status, 2);
  EXPECT_EQ(read_file(scenario), "kv_len: 64\n");
}

}  // namespace
}  // namespace attnsim::test
