// Users' GPU kernels: the examples, and what each fault in them is reported as.
#include <gmock/gmock.h>

#include "base/files/files.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

TEST(OwnGpuKernelTest, TheExampleRunsByPathAndTakesParameters) {
  const std::string example = source_path("examples/gpu_kernel");
  const nlohmann::json two_stages = run_json({example});
  EXPECT_EQ(two_stages["status"], "ok");
  EXPECT_LT(two_stages["check"]["rel_error"], 0.004);
  EXPECT_GT(run_json({example, "param.stages=1"})["cycles"], two_stages["cycles"]);
  EXPECT_THAT(run_cli({"run", example, "param.stage=1"}).err, HasSubstr("did you mean 'param.stages'"));
}

TEST(OwnGpuKernelTest, EachFaultIsFoundByKindAndLineUnderAnySchedule) {
  struct Fault {
    std::string scenario, status, kind, line, words;
  };
  const std::vector<Fault> faults = {
      {"wrong_byte_count", "deadlock", "mbarrier", "arrive_expecting", "expects 49152 B, but its copies bring 32768"},
      {"skipped_phase", "deadlock", "mbarrier", "", "skip"},
      {"refilled_while_read", "fault", "race", "tma(kernel.v", "'v[0]'"},
      {"page_table_past_row", "fault", "out_of_bounds", "look_up", "entry 4 of row"},
      {"page_offset_overflow", "fault", "out_of_bounds", "tma(kernel.k", "overflows 32 bits"},
      {"stale_nan_in_v", "fault", "nan", "wgmma(result", "row 36 of 'v[1]'"},
      {"masked_block_nan", "fault", "nan", "exp2", "every key of row 0 so far is masked"}};
  for (const Fault& fault : faults) {
    for (const char* jitter : {"jitter=0", "jitter=1", "jitter=2"}) {
      SCOPED_TRACE(fault.scenario + " " + jitter);
      const nlohmann::json result = run_json({source_path("examples/gpu_faults/" + fault.scenario + ".yaml"), jitter});
      EXPECT_EQ(result["status"], fault.status);
      const nlohmann::json& first = result["findings"].at(0);
      EXPECT_EQ(first["kind"], fault.kind);
      EXPECT_THAT(first["source"], HasSubstr("faulty_decode.cpp:"));
      EXPECT_THAT(first["text"], HasSubstr(fault.line));
      EXPECT_THAT(first["message"], HasSubstr(fault.words));
    }
  }
  const std::string scenario = source_path("examples/gpu_faults/wrong_byte_count.yaml");
  EXPECT_EQ(run_json({scenario, "param.expected_bytes=32768"})["findings"], nlohmann::json::array());
  EXPECT_THAT(run_json({scenario, "param.expected_bytes=16384"})["findings"].at(0)["message"],
              HasSubstr("completes before"));
}

TEST(OwnGpuKernelTest, AReplayExplainsTheHangButRunsOnlyCodeThatTheUserNames) {
  const TempDir folder;
  const nlohmann::json live =
      run_json({source_path("examples/gpu_faults/wrong_byte_count.yaml"), "--trace", folder.path("t")});
  const nlohmann::json replayed = run_cli({"replay", folder.path("t"), "--json"}).json();
  EXPECT_EQ(replayed["blocked"], live["blocked"]);
  EXPECT_THAT(replayed["replay"]["note"], HasSubstr("never runs"));
  ASSERT_EQ(run_cli({"export", folder.path("t"), "--sources", folder.path("src")}).status, 0);
  EXPECT_EQ(run_cli({"replay", folder.path("t"), "kernel=" + folder.path("src/faulty_decode.cpp"),
                     "param.expected_bytes=32768"})
                .status,
            0);
}

TEST(OwnGpuKernelTest, AReplayStopsAtAWaitOnANamedBarrier) {
  const TempDir folder;
  const std::string scenario = source_path("examples/gpu_faults/wrong_byte_count.yaml");
  const nlohmann::json live = run_json({scenario, "--trace", folder.path("t")});
  const nlohmann::json at = run_cli({"replay", folder.path("t"), "--until", "wait:full#1", "--json",
                                     "kernel=" + source_path("examples/gpu_faults/faulty_decode.cpp")})
                                .json();
  EXPECT_EQ(at["status"], "stopped");
  EXPECT_LE(at["cycles"], live["cycles"]);
  EXPECT_EQ(live["gpu"]["launches"][0]["end"], live["cycles"]);
}

TEST(OwnGpuKernelTest, AHangGivesTheCountOfAnMbarrierThatLacksArrivals) {
  const TempDir folder;
  std::string text = read_file(source_path("examples/gpu_faults/faulty_decode.cpp"));
  text.replace(text.find(R"("empty", 1,)"), 10, R"("empty", 128)");
  const nlohmann::json result = run_json({source_path("examples/gpu_faults/wrong_byte_count.yaml"),
                                          "param.expected_bytes=32768", "kernel=" + folder.write("k.cpp", text)});
  EXPECT_EQ(result["status"], "deadlock");
  EXPECT_THAT(result["findings"].back()["message"], HasSubstr("1 of the 128"));
}

TEST(OwnGpuKernelTest, AHeaderGoesIntoTheTraceAndAFaultInThePlanIsBadInput) {
  const TempDir folder;
  const std::string header = folder.write("count.h", "inline int count(int parts) { return 8 / parts; }\n");
  const std::string kernel = "kernel=" + folder.write("k.cpp", R"(#include <attnsim/gpu.h>
#include "count.h"
using namespace attnsim::gpu;
void plan(Host& host) {
  const std::vector<int> none;
  const int parts = host.parameter("parts", 2);
  Launch launch = {.name = "k", .groups = {"a"}};
  launch.ctas = parts < 0 ? none.at(0) : count(parts);
  launch.body = [](WarpGroup& w) -> Task { co_await w.sync_threads(); };
  host.launch(launch);
})");
  ASSERT_EQ(run_cli({"run", "chip=h100", kernel, "--trace", folder.path("t")}).status, 0);
  EXPECT_THAT(run_cli({"export", folder.path("t"), "--sources", folder.path("out")}).out, HasSubstr("out/count.h"));
  EXPECT_EQ(run_cli({"run", "chip=h100", kernel, "--trace", header}).status, 2);
  for (const auto& [parts, cause] : {std::pair("param.parts=0", "plan() divides an integer by zero"),
                                     std::pair("param.parts=-1", "plan() throws an exception: vector")}) {
    // A crash skips the destructors of the plan's locals, which a sanitized build would report as leaks.
    const char* setup = std::string_view(parts).ends_with("=0") ? "export LSAN_OPTIONS=detect_leaks=0" : "";
    const CliResult run = RunningCli({"run", "chip=h100", kernel, parts}, setup).finish();
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(OwnGpuKernelTest, HostCodeThatThrowsExitsOrPrintsLeavesAWholeResult) {
  const TempDir folder;
  const std::string kernel = "kernel=" + folder.write("k.cpp", R"(#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <attnsim/gpu.h>
using namespace attnsim::gpu;
Task body(WarpGroup& w, int does) {
  co_await w.sync_threads();
  std::puts("hello");
  if (does == 2) throw std::runtime_error("boo");
  if (does == 3) throw 3;
  if (does == 4) std::exit(0);
  if (w.fragment(64, 8, 1).at(0) > 0) w.issue({.alu = 1});
}
void plan(Host& host) {
  const int does = host.parameter("does", 0);
  host.launch({.name = "k", .ctas = 1, .groups = {"a"}, .body = [does](WarpGroup& w) { return body(w, does); }});
})");
  const auto run = [&](const char* argument) {
    // A crash skips the destructors of the kernel's locals.
    return RunningCli({"run", "chip=h100", kernel, "--json", argument}, "export LSAN_OPTIONS=detect_leaks=0").finish();
  };
  const CliResult plain = run("param.does=0");
  EXPECT_EQ(plain.json()["status"], "ok");
  EXPECT_EQ(plain.err, "hello\n");
  for (const auto& [does, words] : {std::pair("param.does=2", "throws: boo"), std::pair("param.does=3", "throws"),
                                    std::pair("param.does=4", "exits")}) {
    const nlohmann::json finding = run(does).json()["findings"].at(0);
    EXPECT_THAT(finding["message"], HasSubstr(words));
    EXPECT_THAT(finding["source"], HasSubstr("k.cpp:7"));
  }
  const CliResult timed = run("--timing-only");
  EXPECT_EQ(timed.status, 3);
  EXPECT_THAT(timed.err, HasSubstr("reads a fragment's values"));
}

TEST(OwnGpuKernelTest, ARowOfNanFromUnfilledMemoryIsNotTakenForAMaskedOne) {
  const TempDir folder;
  std::string source = read_file(source_path("examples/gpu_kernel/decode.cpp"));
  source.insert(source.find("co_await warps.cp_async(q"), "//");
  const nlohmann::json first =
      run_json({source_path("examples/gpu_kernel"), "kernel=" + folder.write("k.cpp", source)})["findings"].at(0);
  EXPECT_EQ(first["kind"], "uninitialized");
  EXPECT_THAT(first["text"], HasSubstr("wgmma(scores, q"));
}

TEST(OwnGpuKernelTest, AFindingQuotesTheRightOneOfTwoHeadersWithOneName) {
  const TempDir folder;
  for (const char* name : {"a", "b"}) std::filesystem::create_directory(folder.path(name));
  folder.write("a/part.h", "inline Task hang(WarpGroup& w, Barrier never) { co_await w.wait(never, 0); }\n");
  folder.write("b/part.h", "inline int unrelated() { return 1; }\n");
  const std::string kernel = folder.write("k.cpp", R"(#include <attnsim/gpu.h>
using namespace attnsim::gpu;
#include "a/part.h"
#include "b/part.h"
void plan(Host& host) {
  Launch launch = {.name = "k", .ctas = 1, .groups = {"a"}};
  launch.body = [never = launch.mbarrier("never", 1)](WarpGroup& w) { return hang(w, never); };
  host.launch(launch);
})");
  EXPECT_THAT(run_json({"chip=h100", "kernel=" + kernel})["findings"].at(0)["text"], HasSubstr("w.wait(never, 0)"));
}

TEST(OwnGpuKernelTest, ABrokenKernelEndsWithAFindingAndNeverWithACrash) {
  const TempDir folder;
  const std::string kernel = "kernel=" + folder.write("k.cpp", R"(#include <attnsim/gpu.h>
using namespace attnsim::gpu;
void plan(Host& host) {
  const auto fault = host.parameter("fault", 0);
  const Global in = host.input("in", std::vector<float>(64, 2), Element::kFloat), out = host.buffer("out", 256);
  host.expect(out, std::vector<float>(64, 2), Element::kFloat);
  Launch launch = {.name = "k", .groups = {"a", "b"}};
  const Shared s = launch.shared({"s", 1, 256});
  launch.body = [=](WarpGroup& w) -> Task {
    Fragment f = w.fragment(1, 64, 1);
    if (w.index() == 0) {
      co_await w.cp_async(s[fault == 1], {in, 1, 256});
      w.commit_copies();
      if (fault != 2) co_await w.wait_copies(0);
    }
    co_await w.sync_threads();
    if (fault == 3) *reinterpret_cast<volatile int*>(fault * 8) = 1;
    while (fault == 4) co_await w.sync_threads();
    if (w.index() == 0) co_return;
    co_await w.load(f, s, Element::kFloat);
    co_await w.store({out, 1, fault == 5 ? 128U : 256U}, f, Element::kFloat);
  };
  host.launch(launch);
})");
  const auto first_finding = [&](int fault) {
    const nlohmann::json result =
        run_json({"chip=h100", kernel, "max_cycles=100000", "param.fault=" + std::to_string(fault)});
    const nlohmann::json& all = result["findings"];
    return all.empty() ? result["status"].get<std::string>()
                       : all[0]["kind"].get<std::string>() + " " + all[0]["source"].get<std::string>();
  };
  EXPECT_EQ(first_finding(0), "ok");
  EXPECT_EQ(first_finding(1), "out_of_bounds k.cpp:12");
  EXPECT_EQ(first_finding(2), "missing_barrier k.cpp:20");
  EXPECT_EQ(first_finding(3), "out_of_bounds k.cpp:16");
  EXPECT_EQ(first_finding(4), "livelock k.cpp:18");
  EXPECT_EQ(first_finding(5), "unwritten_output k.cpp:21");
}

}  // namespace
}  // namespace attnsim::test
