// An output replaces only a file of its own kind.
#include <gmock/gmock.h>

#include "base/files/files.h"
#include "base/files/npy.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

/// Every option that writes a file, each as a command that lacks only the file's name.
std::vector<std::vector<std::string>> commands_with_an_output(const TempDir& folder) {
  const std::string trace = source_path("tests/sim/samples/0.1.0/gpu_own_hang.trace");
  const std::string measured = folder.write("measured.csv", "kv_len,heads,kv_heads,time_us\n32,1,1,5\n");
  const auto small = [](const std::string& verb, const std::vector<std::string>& options) {
    std::vector<std::string> words = {verb, "kv_len=32", "heads=1", "kv_heads=1"};
    words.insert(words.end(), options.begin(), options.end());
    return words;
  };
  return {small("run", {"--trace"}),
          small("run", {"--output"}),
          small("sweep", {"--vary=seed=1", "--overwrite", "--out"}),
          {"export", trace, "--perfetto"},
          {"export", trace, "--vcd"},
          {"export", trace, "--jsonl"},
          small("run", {"--report"}),
          small("sweep", {"--vary=seed=1", "--overwrite", "--out", folder.path("table.csv"), "--report"}),
          {"replay", trace, "--report"},
          {"validate", measured, "--report"}};
}

CliResult run_into(std::vector<std::string> command, const std::string& path) {
  command.push_back(path);
  return run_cli(command);
}

TEST(OutputKindTest, AUsersOwnFileIsRefusedBeforeAnythingRuns) {
  const TempDir folder;
  for (const auto& command : commands_with_an_output(folder)) {
    for (const std::string text : {"kv_len: 64\n", "<!DOCTYPE html>\n<title>Notes on attnsim</title>\n",
                                   "kv_len,status,time_us\n64,ok,5\n", "{\"cycle\":1}\n", "\n\nnotes\n"}) {
      const CliResult run = run_into(command, folder.write("mine", text));
      EXPECT_EQ(run.status, 2) << command.front() << " " << command.back();
      EXPECT_THAT(run.err, HasSubstr("mine': it exists and is not a"));
      EXPECT_EQ(run.out, "");
      EXPECT_EQ(read_file(folder.path("mine")), text);
    }
  }
}

TEST(OutputKindTest, AnOutputReplacesAnEmptyFileOrItsOwnKindButNoOtherKind) {
  const TempDir folder;
  const auto commands = commands_with_an_output(folder);
  for (const auto& command : commands) {
    SCOPED_TRACE(command.front() + " " + command.back());
    const std::string path = folder.write("output", "");
    EXPECT_LT(run_into(command, path).status, 2);
    EXPECT_LT(run_into(command, path).status, 2);
    EXPECT_NE(read_file(path), "");
    EXPECT_EQ(run_into(commands[&command == commands.data() ? 1 : 0], path).status, 2);
  }
}

TEST(OutputKindTest, AnInputArrayIsNotReplacedByTheOutput) {
  const TempDir folder;
  const std::string bytes = to_npy({{1, 1, 1, 32}, std::vector<float>(32, 1)});
  const std::string query = folder.write("q.npy", bytes);
  std::filesystem::create_symlink(query, folder.path("link.npy"));
  const CliResult run = run_cli({"run", "query=" + query, "kv_len=32", "--output", folder.path("link.npy")});
  EXPECT_THAT(run.err, HasSubstr("also reads it"));
  EXPECT_EQ(read_file(query), bytes);
}

TEST(OutputKindTest, ASweepLeavesAUsersFileWhereItsWaitingRowsWouldGo) {
  const TempDir folder;
  const std::string notes = folder.write("t.csv.pending", "still to measure\n");
  EXPECT_EQ(run_cli({"sweep", "--vary=kv_len=32", "--out", folder.path("t.csv")}).status, 2);
  EXPECT_EQ(read_file(notes), "still to measure\n");
}

}  // namespace
}  // namespace attnsim::test
