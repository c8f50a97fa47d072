// What users stored with release 0.1.0 opens whole.
#include <gmock/gmock.h>

#include <algorithm>

#include "base/files/files.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

std::string stored(const std::string& name) { return source_path("tests/sim/samples/0.1.0/" + name); }

TEST(StoredFilesTest, EachTraceGivesItsResultAndAllItsEvents) {
  struct Sample {
    std::string name;
    std::string status;
    int cycles;
    int events;
    std::string hang;
  };
  for (const Sample& sample : {Sample{"tensix_hang.trace", "deadlock", 43249, 1804, "supplier_finished"},
                               Sample{"tensix_ok.trace", "ok", 14734, 2322}, Sample{"gpu_ok.trace", "ok", 23823, 704},
                               Sample{"gpu_own_hang.trace", "deadlock", 2360, 250, "missing_acknowledgements"}}) {
    SCOPED_TRACE(sample.name);
    const CliResult replay = run_cli({"replay", stored(sample.name), "--json"});
    const nlohmann::json result = replay.json();
    EXPECT_EQ(replay.status, sample.hang.empty() ? 0 : 1);
    EXPECT_EQ(result["status"], sample.status);
    EXPECT_EQ(result["cycles"], sample.cycles);
    EXPECT_EQ(result["hang"].empty() ? "" : result["hang"][0]["cause"].get<std::string>(), sample.hang);
    const std::string events = run_cli({"export", stored(sample.name), "--jsonl", "/dev/stdout"}).out;
    EXPECT_EQ(std::ranges::count(events, '\n'), sample.events);
  }
}

TEST(StoredFilesTest, EachTraceThatCanRunAgainGivesTheRecordedEvents) {
  for (const char* name : {"tensix_hang.trace", "tensix_ok.trace", "gpu_ok.trace"}) {
    const nlohmann::json replay = run_cli({"replay", stored(name), "--json"}).json()["replay"];
    EXPECT_EQ(replay["verified"], true) << name << ": " << replay["note"];
  }
}

TEST(StoredFilesTest, AResultComparesWithItsTrace) {
  EXPECT_THAT(run_cli({"diff", stored("run_result.json"), stored("tensix_ok.trace")}).out,
              HasSubstr("A and B take the same time"));
}

TEST(StoredFilesTest, EachChipFileGivesItsCycles) {
  for (const auto& [name, cycles] : {std::pair("blackhole.yaml", 99160), std::pair("h100.yaml", 17534)}) {
    const nlohmann::json result = run_json({"chip=" + stored(name), "kv_len=1k"});
    EXPECT_EQ(result["status"], "ok") << name;
    EXPECT_EQ(result["cycles"], cycles) << name;
  }
}

TEST(StoredFilesTest, AHalfFinishedSweepResumesAndKeepsItsRowsAside) {
  const TempDir folder;
  const std::string half = read_file(stored("sweep_half.csv"));
  const CliResult run = run_cli({"sweep", "kernel=flash_decode", "heads=4", "kv_heads=2", "--vary", "kv_len=1k,4k,8k",
                                 "--vary", "block_tiles=1,2,4,8", "--out", folder.write("half.csv", half), "--resume"});
  EXPECT_THAT(run.out, HasSubstr(": 12 ok\n"));
  EXPECT_THAT(run.err, HasSubstr("half.v1-69b52e0341.csv (6 rows)"));
  EXPECT_EQ(read_file(folder.path("half.v1-69b52e0341.csv")), half);
  EXPECT_THAT(read_file(folder.path("half.csv")), testing::Not(HasSubstr("v1-69b52e0341")));
}

}  // namespace
}  // namespace attnsim::test
