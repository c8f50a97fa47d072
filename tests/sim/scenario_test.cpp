// A scenario's values and program, the lines of its errors, and the lists of its keys.
#include "sim/scenario/scenario.h"

#include <gmock/gmock.h>

#include "base/files/files.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

Scenario with_a_program() {
  return Scenario::parse(R"(seed: 1
program:
  kernels:
    - {source: a.cpp, defines: {source: b.cpp}}
    - source: c.cpp
      include_dirs: [lib]
)",
                         "there", "s.yaml");
}

TEST(ScenarioTest, AnErrorGetsTheLineOfItsKeyWhateverItsWords) {
  Scenario scenario = with_a_program();
  const auto placed = [&](const char* key) {
    return std::string(scenario.placed(InputError(key, "seed is bad")).what());
  };
  EXPECT_EQ(placed("seed"), "s.yaml:1: seed is bad");
  EXPECT_EQ(placed("program.kernels.1.include_dirs.0"), "s.yaml:6: seed is bad");
  EXPECT_EQ(placed("program.kernels.1.cores"), "s.yaml:5: seed is bad");
  EXPECT_EQ(placed("batch"), "seed is bad");
  scenario.set("seed=2");
  EXPECT_EQ(placed("seed"), "seed is bad");
}

TEST(ScenarioTest, AnOverrideOfAProgramLeavesCopiesOfTheScenarioAlone) {
  const Scenario original = with_a_program();
  Scenario changed = original;
  changed.set("program.kernels.0.noc=1");
  EXPECT_THAT(changed.to_yaml(), HasSubstr("noc: 1"));
  EXPECT_EQ(original.to_yaml(), with_a_program().to_yaml());
}

TEST(ScenarioTest, OnlyTheValuesThatArePathsLeadFromTheFile) {
  EXPECT_THAT(with_a_program().paths(), testing::ElementsAre("there/a.cpp", "there/c.cpp", "there/lib"));
  EXPECT_THAT(Scenario::parse("{query: q, mask: random, model: m.json, grid: g.npy}", "there", "s.yaml").paths(),
              testing::ElementsAre("there/m.json", "there/q"));
}

TEST(ScenarioTest, AnOverrideWrittenAsAKeyOfTheFileIsRefused) {
  const TempDir folder;
  const CliResult run = run_cli({"run", folder.write("s.yaml", "seed: 1\nprogram.kernels.0.noc: 1\n")});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("s.yaml:2: program.kernels.0.noc is an override"));
}

TEST(ListKeysTest, ShowsDefaultsRangesAndChoices) {
  const std::string table = run_cli({"list", "keys", "flash_decode"}).out;
  EXPECT_THAT(table, testing::ContainsRegex("kernel +flash_decode "));
  EXPECT_THAT(table, testing::ContainsRegex("cb_blocks +2 [^\n]*\\(1 to 1024\\)\n"));
  EXPECT_THAT(table, HasSubstr("(LoFi, HiFi2, HiFi3, HiFi4)\n"));
}

TEST(ListKeysTest, TheManualsPageIsCurrent) {
  EXPECT_TRUE(run_cli({"list", "keys", "--markdown"}).out == read_file(source_path("docs/keys.md")))
      << "docs/keys.md differs from the keys' declarations; run scripts/keys-page";
}

}  // namespace
}  // namespace attnsim::test
