#include <gmock/gmock.h>

#include <csignal>

#include "base/files/files.h"
#include "kernels/plan/source_layout.h"
#include "tests/support/rig.h"
#include "traces/file/trace_reader.h"
#include "traces/file/trace_writer.h"

namespace attnsim::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class ReplayTest : public testing::Test {
 protected:
  /// Records a copy of the case, and deletes the copy.
  nlohmann::json record(const std::string& name) const {
    const TempDir sources;
    fs::copy(source_path("tests/cases/" + name), sources.path());
    return run_json({sources.path("scenario.yaml"), "--trace", trace_});
  }

  CliResult replay(std::vector<std::string> arguments = {"--json"}) const {
    arguments.insert(arguments.begin(), {"replay", trace_});
    return run_cli(arguments);
  }

  /// Writes the trace again, with one attachment changed; all of it if `from` is empty.
  void tamper(const std::string& name, const std::string& from, const std::string& to) const {
    const auto original = trace::TraceReader::from_bytes(read_file(trace_));
    trace::TraceWriter writer(trace_, original);
    for (auto attachment : original.attachments()) {
      std::string& bytes = attachment.second;
      if (attachment.first == name) bytes.replace(bytes.find(from), from.empty() ? bytes.size() : from.size(), to);
      writer.attach(attachment.first, attachment.second);
    }
    original.play(writer);
    writer.finish();
  }

  TempDir folder_;
  std::string trace_ = folder_.path("run.trace");
};

TEST_F(ReplayTest, EachDeadlockReplaysToTheSameCycleAndRoot) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"block_exceeds_buffer", "request_exceeds_buffer", "reader.cpp:8"},
      {"starved_consumer", "supplier_finished", "writer.cpp:8"},
      {"multicast_counts_sender", "missing_acknowledgements", "sender.cpp:14"}};
  for (const auto& [name, cause, root] : cases) {
    const nlohmann::json live = record(name);
    nlohmann::json again = replay().json();
    EXPECT_EQ(again["replay"]["verified"], true);
    EXPECT_EQ(again["hang"][0]["cause"], cause);
    EXPECT_EQ(again["blocked"][0]["source"], root);
    again.erase("replay");
    EXPECT_EQ(again, live);
  }
}

TEST_F(ReplayTest, AnOverrideTriesACure) {
  record("block_exceeds_buffer");
  const CliResult cured = replay({"program.circular_buffers.0.pages=4", "--json"});
  EXPECT_EQ(cured.status, 0);
  EXPECT_EQ(cured.json()["check"]["passed"], true);
}

TEST_F(ReplayTest, AChipFieldThatCannotBeRestoredIsSaid) {
  run_json({"kv_len=64", "chip.clock_mhz=800", "--trace", trace_});
  EXPECT_THAT(replay({"chip.clock_mhz="}).err, HasSubstr("chip.clock_mhz stays 800"));
  EXPECT_EQ(replay({"chip.clock_mhz=", "chip=blackhole"}).err, "");
}

TEST_F(ReplayTest, OnlyAFileThatTheUserNamesIsCompiled) {
  record("starved_consumer");
  const CliResult refused = replay({"program.kernels.0.defines.X=1"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("never compiles what a trace brings"));
  ASSERT_EQ(run_cli({"export", trace_, "--sources", folder_.path("sources")}).status, 0);
  std::string reader = read_file(folder_.path("sources/reader.cpp"));
  reader.replace(reader.find("first < 7"), 9, "first < 8");
  EXPECT_EQ(replay({"program.kernels.0.source=" + folder_.write("mended.cpp", reader)}).status, 0);
}

TEST_F(ReplayTest, AMendedHeaderCountsHoweverItIsIncluded) {
  struct Case {
    std::string include, header, extracted_header, extracted_reader;
  };
  for (const Case& way :
       std::vector<Case>{{"\"count.h\"", "src/count.h", "count.h", "reader.cpp"},
                         {"<count.h>", "lib/count.h", "count.h", "reader.cpp"},
                         {"<src/count.h>", "src/count.h", "src/count.h", "src/reader.cpp"},
                         {"\"inc/count.h\"", "src/inc/count.h", "inc/count.h", "reader.cpp"},
                         {"\"inc/count.h\"", "lib/inc/count.h", "lib/inc/count.h", "scenario/reader.cpp"},
                         {"\"../lib/count.h\"", "lib/count.h", "lib/count.h", "scenario/reader.cpp"}}) {
    SCOPED_TRACE(way.header);
    const TempDir own;
    for (const char* folder : {"src/inc", "lib/inc"}) fs::create_directories(own.path(folder));
    fs::copy(source_path("tests/cases/starved_consumer"), own.path("src"));
    std::string reader = read_file(own.path("src/reader.cpp"));
    reader.replace(reader.find("first < 7"), 9, "first < COUNT");
    own.write("src/reader.cpp", "#include " + way.include + "\n" + reader);
    own.write(way.header, "#define COUNT 7\n");
    const std::string folders = "program.kernels.0.include_dirs=[" + own.path("lib") + "," + own.path() + "]";
    ASSERT_EQ(run_json({own.path("src"), folders, "--trace", trace_})["status"], "deadlock");
    EXPECT_EQ(run_cli({"run", own.path("src"), folders, "--report", own.path(way.header)}).status, 2);

    ASSERT_EQ(run_cli({"export", trace_, "--sources", own.path("mended")}).status, 0);
    EXPECT_EQ(read_file(own.path("mended/" + way.extracted_header)), "#define COUNT 7\n");
    own.write("mended/" + way.extracted_header, "#define COUNT 8\n");
    EXPECT_EQ(replay({"program.kernels.0.source=" + own.path("mended/" + way.extracted_reader)}).status, 0);
  }
}

TEST(SourceLayoutTest, NoFileLeavesTheFolderOrReplacesAnother) {
  const std::map<std::string, std::string> sources = {{"../../up.h", ""}, {"/a/up.h", ""},          {"/a/u p.h", ""},
                                                      {"/a/u_p.h", ""},   {"/a/../../.hidden", ""}, {"", ""}};
  const SourceLayout layout(sources);
  std::set<fs::path> places;
  for (const auto& source : sources) {
    const fs::path& place = layout.place_of(source.first);
    EXPECT_TRUE(place.is_relative() && place.has_filename() && places.insert(place).second) << place;
    for (const fs::path& step : place) EXPECT_FALSE(step.string().starts_with('.')) << place;
  }
}

TEST_F(ReplayTest, UntilFindsItsMomentInARunWithOverrides) {
  record("block_exceeds_buffer");
  const nlohmann::json at = replay({"program.circular_buffers.0.pages=4", "--until", "pop:data#1", "--json"}).json();
  EXPECT_EQ(at["status"], "stopped");
  EXPECT_GT(at["state"]["buffers"][0]["popped"], 0);
  EXPECT_THAT(replay({"jitter=1", "--until", "pop:data"}).err, HasSubstr("has 0 such events"));
}

TEST_F(ReplayTest, ATraceWhoseFindingsDifferIsStillVerified) {
  const nlohmann::json live = record("push_before_barrier");
  tamper("scenario.yaml", "format: 1", "silence: missing_barrier");
  const nlohmann::json again = replay().json();
  EXPECT_NE(again["findings"], live["findings"]);
  EXPECT_EQ(again["replay"]["verified"], true);
}

TEST_F(ReplayTest, AnExportThatCannotBeWrittenNamesTheFileAndTheCause) {
  record("loopback");
  for (const char* option : {"--jsonl", "--vcd", "--perfetto"})
    EXPECT_THAT(run_cli({"export", trace_, option, "/dev/full"}).err, HasSubstr("'/dev/full': No space left"));
}

TEST_F(ReplayTest, ATraceCannotNameAFileOnThisMachine) {
  record("starved_consumer");
  tamper("scenario.yaml", "init: random", "init: " + folder_.write("private.npy", "not to be read"));
  EXPECT_THAT(replay({"jitter=1"}).err, HasSubstr("the trace does not hold"));
}

TEST_F(ReplayTest, ARunThatTodaysModelTimesDifferentlyIsExplainedFromItsEvents) {
  const nlohmann::json live = record("starved_consumer");
  tamper("file/recorded-chip.yaml", "noc_hop_cycles: {value: 9", "noc_hop_cycles: {value: 20");
  const CliResult again = replay();
  EXPECT_EQ(again.status, 1);
  EXPECT_EQ(again.json()["replay"]["verified"], false);
  EXPECT_EQ(again.json()["cycles"], live["cycles"]);
  EXPECT_EQ(again.json()["blocked"], live["blocked"]);
}

TEST_F(ReplayTest, ATraceOfFormatOneIsStillExplained) {
  const CliResult run = run_cli({"replay", source_path("tests/sim/samples/block_exceeds_buffer-v1.trace")});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr("request exceeds buffer at reader.cpp:8"));
  EXPECT_EQ(run_cli({"replay", source_path("tests/sim/samples/block_exceeds_buffer-v1.trace"),
                     "program.circular_buffers.0.pages=4"})
                .status,
            0);
}

TEST_F(ReplayTest, ATraceFromBeforeUnitsAndValueWidthsWereReadIsVerified) {
  const nlohmann::json again =
      run_cli({"replay", source_path("tests/sim/samples/unread_fields-v1.trace"), "--json"}).json();
  EXPECT_EQ(again["replay"]["verified"], true);
}

TEST_F(ReplayTest, ATraceFromBeforeANestedConfigsDefaultsWereReadIsVerified) {
  const nlohmann::json again =
      run_cli({"replay", source_path("tests/sim/samples/unread_defaults-v1.trace"), "--json"}).json();
  EXPECT_EQ(again["replay"]["verified"], true);
}

TEST_F(ReplayTest, AnEarlierTracesConfigIsMigratedInAnyEncoding) {
  std::string wide = "\xFF\xFE";
  for (const char letter :
       std::string(R"({"text_config": {"model_type": "gemma", "num_attention_heads": 16, "hidden_size": 512}})"))
    wide += {letter, '\0'};
  folder_.write("c.json", wide);
  run_json({folder_.write("scenario.yaml", "model: c.json\nkv_len: 1\n"), "--trace", trace_});
  tamper("file/c.json", "", wide);
  tamper("manifest.json", R"("input_rules": 4)", R"("input_rules": 2)");
  EXPECT_THAT(replay({"seed=1"}).out, HasSubstr("dim 32"));
}

TEST_F(ReplayTest, AnEarlierTraceOfAModelThatIsNowRefusedIsVerified) {
  const CliResult again = run_cli({"replay", source_path("tests/sim/samples/soft_capped-v1.trace"), "--json"});
  EXPECT_EQ(again.json()["replay"]["verified"], true);
}

TEST_F(ReplayTest, UntilMayNameACycleAtWhichNoCtaRuns) {
  run_json({"chip=h100", "kv_len=64", "--trace", trace_});
  EXPECT_THAT(replay({"--until", "1"}).out, HasSubstr("no CTA is on an SM"));
}

TEST_F(ReplayTest, AnInterruptedExportLeavesNoFile) {
  run_json({"kernel=flash_decode", "batch=4", "--timing-only", "--trace", trace_});
  const TempDir exports;
  const RunningCli running({"export", trace_, "--jsonl", exports.path("events")});
  wait_until([&] { return !fs::is_empty(exports.path()); });
  running.finish(SIGTERM);
  for (const auto& entry : fs::directory_iterator(exports.path())) EXPECT_EQ(entry.path().filename(), "events");
}

TEST_F(ReplayTest, ATraceWithAConvertedUnitAndAValueWidthIsVerified) {
  const std::string chip = folder_.write("chip.yaml", "base: blackhole\nclock_mhz: {value: 1.2, unit: GHz}");
  const std::string model =
      folder_.write("config.json", R"({"num_attention_heads": 1, "head_dim": 64, "v_head_dim": 32})");
  run_json({"kernel=flash_decode", "chip=" + chip, "model=" + model, "kv_len=32", "--trace", trace_});
  EXPECT_EQ(replay().json()["replay"]["verified"], true);
}

TEST_F(ReplayTest, AStopWhileOnlyTheHostHasWorkIsNoHang) {
  const Rig rig = {.reader = "cb_reserve_back(0, 2); dawdle(); cb_push_back(0, 2);",
                   .overrides = {R"(program.host=[{delay: 50000}, {cores: "0,0", relaunch: true}])"}};
  EXPECT_EQ(rig.run({"--trace", trace_}).status, 0);
  EXPECT_EQ(replay({"--until", "30000", "--json"}).json()["status"], "stopped");
  EXPECT_EQ(rig.run({"max_cycles=30000", "--json"}).json()["findings"].at(0)["kind"], "livelock");

  run_cli({"export", trace_, "--vcd", folder_.path("run.vcd")});
  EXPECT_THAT(read_file(folder_.path("run.vcd")), testing::ContainsRegex("b10 B\n.*b0 B\n.*b10 B\n"));
}

TEST_F(ReplayTest, ADumpShowsLargeIntegersExactly) {
  Rig{.reader = "*word_at(get_write_ptr(0)) = 16777217;", .overrides = {"program.circular_buffers.0.format=uint32"}}
      .run({"--trace", trace_});
  EXPECT_EQ(replay({"--dump", "0,0:in[0]", "--json"}).json()["dumps"][0]["tile"][0][0].dump(), "16777217");
}

TEST_F(ReplayTest, UntilShowsTheStateAtAnEvent) {
  record("starved_consumer");
  const nlohmann::json at =
      replay({"--until", "push:data#1", "--dump", "0,0:data[0]", "--dump", "0,0:data[1]", "--json"}).json();
  EXPECT_EQ(at["status"], "stopped");
  EXPECT_EQ(at["replay"]["verified"], true);
  EXPECT_EQ(at["state"]["buffers"][0]["pushed"], 1);
  EXPECT_EQ(at["state"]["processors"][1]["call_stack"][0], "writer.cpp:8 in kernel_main");
  EXPECT_TRUE(at["dumps"][0]["tile"][31][31].is_number());
  EXPECT_TRUE(at["dumps"][1]["tile"][0][0].is_null());
  EXPECT_EQ(replay({"--until", "pop:data", "--json"}).json()["state"]["buffers"][0]["popped"], 7);
  const nlohmann::json early = replay({"--until", "200", "--json"}).json();
  EXPECT_EQ(early["cycles"], 200);
  EXPECT_EQ(early["state"]["transfers"][0]["source"], "reader.cpp:9");
  EXPECT_EQ(replay({"--until", "pop:absent"}).status, 2);
}

TEST_F(ReplayTest, ATraceCutShortIsVerifiedUpToTheCut) {
  run_json({"--timing-only", "kv_len=32k", "--trace", trace_});
  fs::resize_file(trace_, fs::file_size(trace_) / 2);
  const CliResult run = replay();
  EXPECT_THAT(run.err, HasSubstr("cut short"));
  EXPECT_EQ(run.json()["replay"]["verified"], true);
  EXPECT_EQ(run.json()["replay"]["complete"], false);
  EXPECT_THAT(run.json()["replay"]["note"].get<std::string>(), HasSubstr("the rest is a new run"));
}

TEST_F(ReplayTest, ExportsNameTheSourceLinesAndKeepTheTrace) {
  record("loopback");
  ASSERT_EQ(run_cli({"export", trace_, "--jsonl", folder_.path("j"), "--vcd", folder_.path("v"), "--perfetto",
                     folder_.path("p")})
                .status,
            0);
  EXPECT_THAT(read_file(folder_.path("j")), HasSubstr("writer.cpp:11"));
  EXPECT_THAT(read_file(folder_.path("v")), HasSubstr("data"));
  EXPECT_THAT(read_file(folder_.path("p")), HasSubstr("ncrisc"));
  EXPECT_EQ(run_cli({"export", trace_, "--vcd", trace_}).status, 2);
  EXPECT_EQ(replay().status, 0);
}

TEST(HangTest, OneBadCoreOfSixtyFourFitsOneScreen) {
  const CliResult text = run_cli({"run", source_path("examples/hang_in_a_chain")});
  EXPECT_LE(std::ranges::count(text.out, '\n'), 30);
  const nlohmann::json result = run_json({source_path("examples/hang_in_a_chain")});
  ASSERT_EQ(result["hang"].size(), 1);
  EXPECT_EQ(result["hang"][0]["cores"].dump(), R"(["3,1"])");
  EXPECT_GT(result["blocked"].size(), 50);
}

TEST(HangTest, TheModelNamesWhoCouldHaveSupplied) {
  const auto cause = [](const Rig& rig) { return rig.run().json()["hang"].at(0)["cause"]; };
  EXPECT_EQ(cause({.reader = "cb_wait_front(1, 1); cb_push_back(0, 1);",
                   .writer = "cb_wait_front(0, 1); cb_push_back(1, 1);"}),
            "circular_wait");
  EXPECT_EQ(cause({.reader = "noc_semaphore_wait(sem(0), 1); signal(1, 0);",
                   .second = "noc_semaphore_wait(sem(0), 1); signal(0, 0);"}),
            "circular_wait");
  EXPECT_EQ(cause({.reader = "cb_push_back(0, 1);",
                   .writer = "dawdle(); cb_wait_front(0, 1);",
                   .compute = "cb_wait_front(0, 1); cb_pop_front(0, 1);"}),
            "taken_by_another_consumer");
  EXPECT_EQ(cause({.reader = "dawdle(); noc_semaphore_wait(sem(0), 1);", .second = "signal(0, 0); signal(0, 0);"}),
            "semaphore_overshoot");
}

TEST(HangTest, AForgottenPopOrPushIsLaidAtTheKernelThatKeptThePages) {
  const auto root = [](const Rig& rig) { return rig.run().json()["hang"].at(0); };
  const nlohmann::json no_pop = root({.reader = feed_tiles(), .writer = "cb_wait_front(0, 1);"});
  EXPECT_THAT(no_pop["message"].get<std::string>(), HasSubstr("but brisc on core 0,0 finished"));
  EXPECT_THAT(no_pop["cure"].get<std::string>(), HasSubstr("missing pop"));
  const nlohmann::json no_push = root({.reader = "cb_reserve_back(0, 1);", .writer = drain_tiles(0)});
  EXPECT_THAT(no_push["message"].get<std::string>(), HasSubstr("but ncrisc on core 0,0 finished"));
  EXPECT_THAT(no_push["cure"].get<std::string>(), HasSubstr("missing push"));
  EXPECT_EQ(root({.reader = "while (true) {}\n" + feed_tiles(), .writer = drain_tiles(0)})["cause"],
            "supplier_never_yields");
}

TEST(ExamplesTest, EachEndsAsItsCommentSays) {
  const auto first_finding = [](const std::string& name) {
    return run_json({source_path("examples/" + name)})["findings"].at(0);
  };
  EXPECT_EQ(first_finding("block_larger_than_buffer")["kind"], "deadlock");
  EXPECT_EQ(first_finding("block_steps_over_limit")["kind"], "cb_overrun");
  EXPECT_THAT(run_cli({"run", source_path("examples/block_steps_over_limit")}).out,
              HasSubstr("lands on buffer 'queue_control'"));
  EXPECT_EQ(first_finding("first_kernel")["kind"], "missing_barrier");
}

}  // namespace
}  // namespace attnsim::test
