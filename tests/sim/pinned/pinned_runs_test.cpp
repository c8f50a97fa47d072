// Holds the exact cycles and events of varied runs, so that a refactoring cannot move them unnoticed.
// After a deliberate change of timing, scripts/pin-runs rewrites runs.txt.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "base/text/text.h"
#include "tests/support/cli.h"
#include "traces/events/event_hash.h"
#include "traces/file/trace_reader.h"

namespace attnsim::test {
namespace {

/// Each is "CYCLES HASH ARGUMENTS...".
std::vector<std::string> pinned_lines() {
  std::ifstream file(source_path("tests/sim/pinned/runs.txt"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && !line.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

/// Sites are left out, since those of a GPU kernel are line numbers, which a new comment moves.
struct HashWithoutSites final : trace::EventSink {
  void record(const trace::Event& event) override {
    trace::Event anywhere = event;
    anywhere.site = trace::kNone;
    hash.record(anywhere);
  }

  trace::EventHash hash;
};

class PinnedRun : public ::testing::TestWithParam<std::string> {};

TEST_P(PinnedRun, KeepsItsCyclesAndEvents) {
  const std::string& line = GetParam();
  const std::string keys = line.substr(line.find(' ', line.find(' ') + 1) + 1);
  std::filesystem::current_path(source_path(""));
  const TempDir folder;
  std::vector<std::string> arguments = split(keys, " ");
  arguments.insert(arguments.end(), {"--trace", folder.path("run.trace")});

  const std::uint64_t cycles = run_json(arguments).at("cycles");
  HashWithoutSites events;
  trace::TraceReader(folder.path("run.trace")).play(events);

  const std::string seen = fmt::format("{} {:016x} {}", cycles, events.hash.value(), keys);
  EXPECT_TRUE(seen == line) << "pinned: " << line << "\nseen: " << seen;
}

INSTANTIATE_TEST_SUITE_P(Runs, PinnedRun, ::testing::ValuesIn(pinned_lines()));

}  // namespace
}  // namespace attnsim::test
