// Input that could be read in more than one way is refused, with its file and line.
#include <fmt/core.h>

#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

class DoubtfulInput : public testing::Test {
 protected:
  std::string chip(const std::string& fields) const {
    return "kv_len=64 chip=" + folder_.write("c.yaml", "base: blackhole\n" + fields);
  }
  std::string scenario(const std::string& text) const { return folder_.write("s.yaml", text); }

  TempDir folder_;
};

TEST_F(DoubtfulInput, KnownUnitsAreConverted) {
  EXPECT_EQ(run_keys(chip("clock_mhz: {Value: 1.2, Unit: Ghz}\nl1_bytes: {value: 1.25, unit: MiB}\n"
                          "dram_bank_gb_per_s: {value: 0.08, unit: tb/s}\ndram_banks: {value: 8, unit: Banks}\n"
                          "noc_flit_bytes: {value: 512, unit: bits/cycle}")),
            run_keys(chip("clock_mhz: 1200\nl1_bytes: 1310720\ndram_bank_gb_per_s: 80")));
}

TEST_F(DoubtfulInput, AnyOtherUnitIsRefused) {
  expect_refused_keys(chip("clock_mhz: {value: 1.35, unit: gigahertz}"), 2,
                      "c.yaml:2: the unit 'gigahertz' is not one of this field's: Hz, kHz, MHz, GHz");
  for (const char* field : {"launch_ns: {value: 1, unit: usec}", "dram_bank_gb_per_s: {value: 512, unit: Gb/s}",
                            "dram_bank_gb_per_s: {value: 1, unit: TBps}", "l1_bytes: {value: 12, unit: Mb}",
                            "noc_hop_cycles: {value: 9, unit: ns}", "dram_efficiency: {value: 0.9, unit: percent}",
                            "clock_mhz: {value: 1, unit: [GHz, MHz]}"})
    expect_refused_keys(chip(field), 2, "c.yaml:2: the unit '");
}

TEST_F(DoubtfulInput, AnUnknownMemberOfAChipsFieldIsRefused) {
  expect_refused_keys(chip("clock_mhz: {value: 1, unti: GHz}"), 2, "c.yaml:2: clock_mhz has the unknown member 'unti'");
  expect_refused_keys(chip("clock_mhz: {value: 1, unit:GHz}"), 2, "unknown member 'unit:GHz'");
  expect_refused_keys(chip("clock_mhz: {value: 1,350, unit: MHz}"), 2, "unknown member '350'");
  expect_refused_keys(chip("clock_mhz: {value: 1, unit: GHz, Unit: MHz}"), 2, "'unit' twice");
  expect_refused_keys(chip("base: wormhole"), 2, "c.yaml:2: 'base' is given twice");
  expect_refused_keys(chip("dram_banks: 0"), 2, "c.yaml:2: chip.dram_banks must");
}

TEST_F(DoubtfulInput, AChipFileWithoutABaseRunsAsOneWithIt) {
  for (const std::string name : {"blackhole", "wormhole", "h100"}) {
    const std::string keys = "kernel=gemm m=64 k=256 n=128 --timing-only chip=";
    EXPECT_EQ(run_keys(keys + folder_.write("a.yaml", fmt::format("architecture: {}", name)))["cycles"],
              run_keys(keys + name)["cycles"]);
  }
}

TEST_F(DoubtfulInput, AChipFileOfTheFirstReleaseMayHaveRetiredMembers) {
  EXPECT_EQ(run_keys(chip("clock_mhz: {value: 1.2, units: GHz}\ndram_row_change_ns: {value: 9, earlier: 0}")),
            run_keys(chip("clock_mhz: 1200\ndram_row_change_ns: 9")));
}

TEST_F(DoubtfulInput, AValueThatIsJoinedToItsKeyIsRefused) {
  for (const std::string line : {"chip:h100", "batch=2", "chip.clock_mhz:800"}) {
    expect_refused_keys(scenario("kv_len: 1\n" + line + "\n"), 2, "s.yaml:2: '" + line + "' is no key");
    expect_refused_keys(scenario(line + "\n\nkv_len: 1\n"), 2, "s.yaml:1: write `");
    expect_refused_keys(scenario("# alone\n" + line), 2, "s.yaml:2: ");
  }
}

TEST_F(DoubtfulInput, OnlyAKeyThatExistsMayBeBlank) {
  expect_refused_keys(scenario("kv_len: 1\nbacth:\n"), 2, "s.yaml:2: unknown key 'bacth'; did you mean 'batch'");
  EXPECT_EQ(attempt_keys(scenario("kv_len: 1\nbatch:\nchip.clock_mhz:\n---\n")).status, 0);
  expect_refused_keys(scenario("kv_len: 1\n<<: {batch: 2}\n"), 2, "s.yaml:2: ");
  expect_refused_keys(scenario(","), 2, "s.yaml");
}

TEST_F(DoubtfulInput, CommasThatMayGroupDigitsAreRefused) {
  expect_refused_keys("kv_len=[1,024,2,048]", 2, "drop the separators\n");
  expect_refused_keys("kv_len=1,024", 2, "drop the separators\n");
  EXPECT_EQ(attempt_keys("kv_len=[1,124]").status, 0);
  expect_refused_keys(scenario("program: {buffers: {a: {pages: 1,024}}}"), 2, "buffers.a.pages is cut at the comma");
}

TEST_F(DoubtfulInput, AnInterleaveThatIsNoPowerOfTwoIsRefused) {
  expect_refused_keys("chip=h100 chip.dram_interleave_bytes=1000", 2, "power of two");
}

TEST_F(DoubtfulInput, AnOverrideOfAMisspeltBufferIsRefused) {
  const std::string starter = source_path("examples/starter");
  expect_refused_keys(starter + " program.buffers.inptu.pages=4", 2, "did you mean 'input'");
  EXPECT_EQ(run_cli({"run", starter, "program.buffers.spare={pages: 1}", "program.buffers.spare.pages=2"}).status, 0);
}

}  // namespace
}  // namespace attnsim::test
