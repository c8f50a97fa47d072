// What a sweep does with rows that no longer hold, and with winners that turn out wrong.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/files/files.h"
#include "base/text/text.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ResumeTest : public testing::Test {
 protected:
  CliResult sweep(const std::string& words) const {
    return RunningCli(split("sweep --out t.csv --jobs 1 " + words, " "), "cd " + folder_.path()).finish();
  }

  std::string table() const { return read_file(folder_.path("t.csv")); }
  static std::string fingerprint_of(const std::string& text) { return split(text, ",\n").back(); }

  /// A copy of a kernel that moves tiles, whose reader begins with `start`.
  void write_program(const std::string& start) const {
    std::filesystem::copy(source_path("tests/cases/loopback"), folder_.path());
    folder_.write("reader.cpp", start + read_file(folder_.path("reader.cpp")));
  }

  /// Expects that a resume keeps the table until `change`, and then sets all of it aside.
  void expect_set_aside_after(const std::string& words, const std::function<void()>& change) const {
    ASSERT_THAT(sweep(words + " --resume").out, HasSubstr(": 2 ok"));
    const std::string before = table();
    EXPECT_EQ(sweep(words + " --resume").err, "");
    change();
    const std::string aside = "t." + fingerprint_of(before) + ".csv";
    const CliResult run = sweep(words + " --resume");
    EXPECT_THAT(run.err, HasSubstr("set aside in " + aside + " (2 rows)"));
    EXPECT_THAT(run.out, HasSubstr(": 2 ok"));
    EXPECT_EQ(read_file(folder_.path(aside)), before);
    EXPECT_THAT(table(), Not(HasSubstr(fingerprint_of(before))));
  }

  TempDir folder_;
};

TEST_F(ResumeTest, AChangeToAnyHeaderSetsTheRowsAside) {
  write_program("#include \"inc/first.h\"\n#ifdef EXTRA\n#include EXTRA\n#endif\n");
  folder_.write("inc/first.h", "#include \"../second.h\"\n#include <far.h>\n");
  for (const char* header : {"second.h", "lib/far.h", "by_macro.h"}) folder_.write(header, "\n");
  const std::string words =
      ". program.kernels.0.include_dirs=[lib] program.kernels.0.defines.EXTRA='\"by_macro.h\"' --vary seed=1,2";
  for (const char* header : {"second.h", "lib/far.h", "by_macro.h"})
    expect_set_aside_after(words, [&] { folder_.write(header, "// changed\n"); });
}

TEST_F(ResumeTest, AChangeToAChipsBaseOrAModelsConfigSetsTheRowsAside) {
  const auto write_config = [&](const std::string& heads) {
    folder_.write("m/config.json",
                  R"({"model_type": "llama", "hidden_size": 64, "num_attention_heads": )" + heads + "}");
  };
  folder_.write("chip.yaml", "base: base.yaml\n");
  folder_.write("base.yaml", "base: blackhole\n");
  write_config("2");
  const std::string words = "kv_len=32 model=m --vary chip=chip.yaml,wormhole";
  expect_set_aside_after(words, [&] { folder_.write("base.yaml", "base: blackhole\nclock_mhz: 900\n"); });
  expect_set_aside_after(words, [&] { write_config("1"); });
}

TEST_F(ResumeTest, AnotherBuildOfAttnsimSetsTheRowsAside) {
  const std::string words = "sweep --out t.csv --resume kv_len=32 heads=1 kv_heads=1 --vary seed=1,2";
  const std::string other_build = "cd " + folder_.path() + R"(; cp "$0" other; echo >>other; exec ./other "$@")";
  ASSERT_EQ(RunningCli(split(words, " "), other_build).finish().status, 0);
  EXPECT_THAT(RunningCli(split(words, " "), "cd " + folder_.path()).finish().err, HasSubstr("set aside"));
}

TEST_F(ResumeTest, OldRowsThatWereStillWaitingAreSetAsideToo) {
  const std::string words = "kv_len=32 heads=1 kv_heads=1 --vary seed=1..3 --resume";
  sweep(words);
  const std::vector<std::string> lines = split(table(), "\n");
  folder_.write("t.csv", lines[0] + "\n" + lines[1] + "\n");
  folder_.write("t.csv.pending", "2," + lines[3] + "\n");
  EXPECT_EQ(sweep(words + " batch=2").status, 0);
  EXPECT_EQ(read_file(folder_.path("t." + fingerprint_of(lines[1]) + ".csv")),
            lines[0] + "\n" + lines[1] + "\n" + lines[3] + "\n");
}

TEST_F(ResumeTest, AHeaderEditedDuringTheSweepStopsIt) {
  write_program("#include \"size.h\"\n");
  folder_.write("size.h", "\n");
  // The edit comes when the first point is compiled.
  const std::string compiler =
      folder_.write("cc", "#!/bin/sh\necho >>" + folder_.path("size.h") + "\nexec riscv64-unknown-elf-gcc \"$@\"\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const CliResult run = RunningCli({"sweep", folder_.path(), "--vary=seed=1,2", "--out", folder_.path("t.csv")},
                                   "export ATTNSIM_DEVICE_COMPILER=" + compiler)
                            .finish();
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("size.h' changed while the sweep ran"));
  EXPECT_EQ(split(table(), "\n").size(), 1);
}

TEST_F(ResumeTest, ACrashedPointRunsAgain) {
  const std::string words = "kv_len=32 heads=1 kv_heads=1 --vary seed=1..3 --resume";
  sweep(words);
  const std::string whole = table();
  std::string damaged = whole;
  folder_.write("t.csv", damaged.replace(damaged.find("\n2,ok,"), 6, "\n2,crashed,"));
  EXPECT_THAT(sweep(words).out, HasSubstr(": 3 ok"));
  EXPECT_EQ(table(), whole);
}

TEST_F(ResumeTest, AWinnerThatFailsWithValuesLosesItsOkAndTheNextIsTried) {
  // Reading nothing is fastest, and only the values show that it is wrong.
  write_program("#if SKIP\n#define noc_async_read(...)\n#define noc_async_read_tile(...)\n#endif\n");
  const std::string words = ". --timing-only --json --vary program.kernels.0.defines.SKIP=1,0,2 --resume";
  const nlohmann::json summary = sweep(words).json();
  EXPECT_EQ(summary["statuses"]["ok"], 1);
  EXPECT_EQ(summary["shapes"][0]["best"]["point"], 1);
  EXPECT_EQ(summary["shapes"][0]["with_values"]["status"], "ok");
  const std::vector<std::string> lines = split(table(), "\n");
  for (const int line : {1, 3}) EXPECT_THAT(lines.at(line), HasSubstr("with values: "));
  EXPECT_EQ(sweep(words + " --no-rerun").json()["statuses"], summary["statuses"]);
}

TEST_F(ResumeTest, APointsFileRunsNoHostCodeThatOnlyItNames) {
  const std::string kernel = source_path("examples/gpu_kernel/decode.cpp");
  folder_.write("points.csv", "Chip;Kernel\nh100;fa3_paged\nh100;" + kernel + "\n");
  const std::string words = "kv_len=64 heads=4 kv_heads=1 --timing-only --no-rerun --overwrite --points points.csv ";
  for (const char* other : {"", "--allow-kernel other.cpp"}) {
    const CliResult refused = sweep(words + other);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("points.csv: line 3: the GPU kernel"));
    EXPECT_FALSE(std::filesystem::exists(folder_.path("t.csv")));
  }
  for (const char* naming : {"--allow-kernel=", "kernel="})
    EXPECT_THAT(sweep(fmt::format("{}{}{}", words, naming, kernel)).out, HasSubstr(": 2 ok"));
}

}  // namespace
}  // namespace attnsim::test
