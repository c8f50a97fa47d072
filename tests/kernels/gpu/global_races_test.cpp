// Races in global memory, between warp groups, CTAs and launches. The kernel is in races/races.cpp.
#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

constexpr const char* kRacingKernel = "tests/kernels/gpu/races/races.cpp";

/// The comment at the end of the line that "races.cpp:12" names.
std::string mark_at(const std::string& source) {
  std::ifstream kernel(source_path(kRacingKernel));
  std::string text;
  for (int line = std::stoi(source.substr(source.find(':') + 1)); line > 0; --line) std::getline(kernel, text);
  return text.substr(text.rfind("// ") + 3);
}

/// "ok", or the first finding's kind with the marks of its line and of the related one.
std::string verdict_on(const std::string& name, std::vector<std::string> keys = {}) {
  keys.insert(keys.end(), {"chip=h100", "kernel=" + source_path(kRacingKernel), "param." + name + "=1"});
  const nlohmann::json result = run_json(keys);
  if (result["findings"].empty()) return result["status"];
  const nlohmann::json& first = result["findings"][0];
  return first["kind"].get<std::string>() + " at " + mark_at(first["source"]) + " with " +
         mark_at(first["related"].at(0));
}

TEST(GlobalRaceTest, EveryKindOfReadRacesWithAnotherCtasStoreWhicheverComesFirst) {
  for (const std::string read : {"load", "read", "cp_async", "tma", "look_up"}) {
    const std::string path = "param." + read + "=1";
    EXPECT_EQ(verdict_on("unordered", {path, "param.slow=1"}), "race at " + read + " with store");
    EXPECT_EQ(verdict_on("unordered", {path, "param.slow=0", "--timing-only"}), "race at store with " + read);
    EXPECT_EQ(verdict_on("store_then_signal", {path}), "ok");
    EXPECT_EQ(verdict_on("read_then_signal", {path}), "ok");
  }
}

TEST(GlobalRaceTest, StoresRaceOnlyWhereTheyOverlap) {
  EXPECT_EQ(verdict_on("two_stores", {"param.shift=126"}), "race at store with store");
  EXPECT_EQ(verdict_on("two_stores", {"param.shift=128"}), "ok");
}

TEST(GlobalRaceTest, AStoreToACounterRacesWithAnAtomic) {
  EXPECT_EQ(verdict_on("store_on_counter"), "race at add with store");
}

TEST(GlobalRaceTest, ASignalDoesNotCoverACopyThatIsStillInFlight) {
  for (const std::string copy : {"cp_async", "tma"})
    EXPECT_EQ(verdict_on("read_then_signal", {"param." + copy + "=1", "param.unawaited=1"}),
              "race at store with " + copy);
}

TEST(GlobalRaceTest, OrderPassesThroughBarriersAndChainsOfCounters) {
  EXPECT_EQ(verdict_on("relay"), "ok");
  EXPECT_EQ(verdict_on("relay", {"param.no_barrier=1"}), "race at load with store");
}

TEST(GlobalRaceTest, AWaitLearnsOnlyOfTheAdditionsThatItNeeded) {
  EXPECT_EQ(verdict_on("gather", {"param.awaited=200"}), "ok");
  EXPECT_EQ(verdict_on("gather", {"param.awaited=199"}), "race at load with store");
}

TEST(GlobalRaceTest, TheLastCtaToArriveMayMerge) { EXPECT_EQ(verdict_on("last_merges"), "ok"); }

TEST(GlobalRaceTest, ADependentLaunchIsBlamedForWhatItTouchesBeforeItsWait) {
  for (const char* slow : {"param.slow=0", "param.slow=1"}) {
    EXPECT_EQ(verdict_on("dependent", {slow}), "race at load with store");
    EXPECT_EQ(verdict_on("dependent", {slow, "param.waits=1"}), "ok");
  }
}

TEST(GlobalRaceTest, AThirdLaunchFollowsTheFirstOnlyIfTheSecondWaitedBeforeItAllowedIt) {
  EXPECT_EQ(verdict_on("three_launches", {"param.waits=1"}), "ok");
  EXPECT_EQ(verdict_on("three_launches"), "race at load with store");
}

TEST(GlobalRaceTest, TheRaceComesBeforeTheNanThatItCauses) {
  EXPECT_EQ(verdict_on("unordered", {"param.unwritten=1", "param.slow=0"}), "race at store with load");
}

}  // namespace
}  // namespace attnsim::test
