// The chip as a module in a user's own SystemC simulation.
#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/cli.h"
#include "tests/support/systemc.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using sc_core::sc_time;
using testing::HasSubstr;

ChipSetup small_decode(const std::string& chip) {
  return {.keys = {{"chip", chip}, {"kv_len", "256"}, {"heads", "2"}, {"kv_heads", "1"}}};
}

json command_line_result(const ChipSetup& setup) {
  std::vector<std::string> arguments;
  for (const auto& [key, value] : setup.keys) arguments.emplace_back(key).append("=").append(value);
  return run_json(arguments);
}

/// "KIND: STATE" of each child that is a module.
json print_children(const std::string& parent, const std::vector<std::string>& names) {
  const std::string prefix = parent + ".";
  json all;
  for (const std::string& name : names) {
    const sc_core::sc_object* child = sc_core::sc_find_object((prefix + name).c_str());
    std::ostringstream text;
    if (dynamic_cast<const sc_core::sc_module*>(child) != nullptr) child->print(text << child->kind() << ": ");
    all[name] = text.str();
  }
  return all;
}

/// Has a clock that never stops, and stops the simulation when the chip has finished.
struct ClockedBench : sc_core::sc_module {
  using SC_CURRENT_USER_MODULE = ClockedBench;

  ClockedBench(const sc_core::sc_module_name& name, const ChipSetup& setup) : sc_module(name), chip("chip", setup) {
    SC_METHOD(pause);
    sensitive << chip.finished_event();
    dont_initialize();
  }
  void pause() { sc_core::sc_pause(); }  // NOLINT(readability-convert-member-functions-to-static): it is a process.

  sc_core::sc_clock clock{"clock", sc_time(100, sc_core::SC_NS)};
  ChipModule chip;
};

TEST(ChipModule, SeveralChipsInOneSimulationEachGiveTheResultOfTheCommandLine) {
  const std::vector setups = {small_decode("blackhole"), small_decode("wormhole"), small_decode("h100")};
  const json results = in_own_process([&] {
    ChipModule first("first", setups[0]);
    ChipModule second("second", setups[1]);
    ChipModule third("third", setups[2]);
    sc_core::sc_start();
    return json{json::parse(first.outcome().json), json::parse(second.outcome().json),
                json::parse(third.outcome().json)};
  });
  for (std::size_t i = 0; i < setups.size(); ++i) EXPECT_EQ(results.at(i), command_line_result(setups[i]));
}

TEST(ChipModule, RunningInStepWithSystemCChangesNoResult) {
  ChipSetup setup = small_decode("blackhole");
  setup.in_step = true;
  const json result = in_own_process([&] {
    ChipModule chip("chip", setup);
    sc_core::sc_start();
    return json::parse(chip.outcome().json);
  });
  EXPECT_EQ(result, command_line_result(setup));
}

TEST(ChipModule, FinishesAtItsCyclesTimesThePeriodOfItsClock) {
  const json seen = in_own_process([] {
    ClockedBench bench("bench", small_decode("blackhole"));
    sc_core::sc_start();
    return json{{"ps", sc_core::sc_time_stamp().value()},
                {"cycles", bench.chip.outcome().cycles},
                {"ps_of_a_second", bench.chip.time_of(1'350'000'000).value()}};
  });
  EXPECT_NEAR(seen.at("ps").get<double>(), seen.at("cycles").get<double>() * 1e6 / 1350, 0.5);
  EXPECT_EQ(seen.at("ps_of_a_second"), 1'000'000'000'000);
}

TEST(ChipModule, HasNoOutcomeBeforeItsTimeHasCome) {
  const json seen = in_own_process([] {
    ChipModule chip("chip", small_decode("blackhole"));
    sc_core::sc_start(chip.time_of(100));
    const std::string early = error_of([&] { chip.outcome(); });
    sc_core::sc_start();
    return json{{"early", early}, {"status", chip.outcome().status}};
  });
  EXPECT_THAT(seen.value("early", ""), HasSubstr("'chip' has not finished"));
  EXPECT_EQ(seen.at("status"), "ok");
}

TEST(ChipModule, ATensixChipHasNamedChildrenThatPrintTheirState) {
  const json printed = in_own_process([] {
    ClockedBench bench("top", {.scenario = source_path("tests/cases/loopback")});
    sc_core::sc_start();
    return print_children("top.chip", {"core_0_0", "core_1_0", "core_0_0.l1", "core_0_0.l1.cb_0", "noc_1", "dram_7"});
  });
  EXPECT_THAT(printed.value("core_0_0", ""), testing::StartsWith("attnsim_core: ncrisc finished"));
  EXPECT_EQ(printed.at("core_1_0"), "attnsim_core: no kernel");
  EXPECT_THAT(printed.value("core_0_0.l1", ""), testing::MatchesRegex("attnsim_l1: [0-9]+ of 1572864 bytes in use"));
  EXPECT_THAT(printed.value("core_0_0.l1.cb_0", ""), HasSubstr("attnsim_circular_buffer: circular buffer 'data'"));
  EXPECT_EQ(printed.at("noc_1"), "attnsim_noc: transfers in flight: 0");
  EXPECT_THAT(printed.value("dram_7", ""), testing::MatchesRegex("attnsim_dram: [1-9][0-9]* bytes read, .*"));
}

TEST(ChipModule, AGpuHasNamedChildrenThatPrintTheirState) {
  const json printed = in_own_process([] {
    ChipModule chip("chip", small_decode("h100"));
    sc_core::sc_start();
    return print_children("chip", {"sm_0", "sm_131", "l2", "dram_159"});
  });
  EXPECT_THAT(printed.value("sm_0", ""), testing::MatchesRegex("attnsim_sm: CTAs started: [0-9]+; cycles .*"));
  EXPECT_THAT(printed.value("sm_131", ""), testing::StartsWith("attnsim_sm: "));
  EXPECT_THAT(printed.value("l2", ""), testing::MatchesRegex("attnsim_l2: [1-9][0-9]* sectors read, [1-9].*"));
  EXPECT_THAT(printed.value("dram_159", ""), testing::MatchesRegex("attnsim_dram: [0-9]+ bytes read, 0 written"));
}

TEST(ChipModule, BadInputThrowsAndLeavesTheSimulationUsable) {
  const json seen = in_own_process([] {
    const std::string error = error_of([] { ChipModule("bad", {.keys = {{"kv_lenn", "1"}}}); });
    ChipModule chip("chip", small_decode("blackhole"));
    sc_core::sc_start();
    return json{{"error", error}, {"name", chip.name()}, {"status", chip.outcome().status}};
  });
  EXPECT_THAT(seen.value("error", ""), HasSubstr("kv_lenn"));
  EXPECT_EQ(seen.at("name"), "chip");
  EXPECT_EQ(seen.at("status"), "ok");
}

}  // namespace
}  // namespace attnsim::test
