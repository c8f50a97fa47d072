// Each kind of fault is found first, at its line, whatever the schedule.
#include <gmock/gmock.h>

#include "base/files/files.h"
#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

void expect_first_finding(const CliResult& run, const std::string& kind, const std::vector<std::string>& lines) {
  ASSERT_EQ(run.status, 1) << run.out << run.err;
  const nlohmann::json first = run.json()["findings"].at(0);
  EXPECT_EQ(first["severity"], "error");
  EXPECT_EQ(first["kind"], kind) << first.dump(2);
  EXPECT_THAT(lines, Contains(first["source"].get<std::string>())) << first.dump(2);
}

struct Fault {
  std::string name;
  std::string kind;
  Rig rig;

  friend std::ostream& operator<<(std::ostream& out, const Fault& fault) { return out << fault.kind; }
};

std::string each_tile(const std::string& body) {
  return "init_sfpu(0, 16);\nfor (int t = 0; t < 8; ++t) {\ncb_wait_front(0, 1);\n" + body + "\ncb_pop_front(0, 1);\n}";
}

Rig through_compute(const std::string& body, std::vector<std::string> overrides = {}) {
  return {
      .reader = feed_tiles(), .writer = drain_tiles(16), .compute = each_tile(body), .overrides = std::move(overrides)};
}

const std::vector<Fault> kBufferFaults = {
    {"no_wait_before_reading", "cb_protocol", {.reader = feed_tiles(), .writer = R"(for (int t = 0; t < 8; ++t) {
      dawdle();
      store_tile(t, get_read_ptr(0));  // fault
      cb_pop_front(0, 1); })"}},
    {"no_reserve_before_writing",
     "cb_protocol",
     {.reader = R"(for (int t = 0; t < 8; ++t) {
      dawdle();
      load_tile(t, get_write_ptr(0));  // fault
      cb_push_back(0, 1); })",
      .writer = drain_tiles(0)}},
    {"pop_more_than_waited_for", "cb_protocol", {.reader = feed_tiles(), .writer = R"(dawdle(); cb_wait_front(0, 1);
      cb_pop_front(0, 2);  // fault)"}},
    {"push_past_capacity", "cb_protocol", {.reader = "for (int t = 0; t < 3; ++t) cb_push_back(0, 1);  // fault"}},
    {"read_after_pop", "cb_protocol", {.reader = feed_tiles(), .writer = R"(for (int t = 0; t < 8; ++t) {
      cb_wait_front(0, 1); const uint32_t page = get_read_ptr(0); cb_pop_front(0, 1);
      store_tile(t, page);  // fault
      })"}},
    {"write_after_push",
     "cb_protocol",
     {.reader = R"(cb_reserve_back(0, 1); const uint32_t page = get_write_ptr(0);
      load_tile(0, page); cb_push_back(0, 1);
      *word_at(page) = 0;  // fault)",
      .writer = "cb_wait_front(0, 1); dawdle(); store_tile(0, get_read_ptr(0));"}},
    {"waits_for_one_page_and_reads_two",
     "cb_protocol",
     {.reader = R"(cb_reserve_back(0, 2); load_tile(0, get_write_ptr(0));
      noc_async_read_tile(1, src, get_write_ptr(0) + 2048); cb_push_back(0, 1); noc_async_read_barrier(); cb_push_back(0, 1);)",
      .writer = R"(cb_wait_front(0, 1); dawdle();
      store_tile(1, get_read_ptr(0) + 2048);  // fault)"}},
    {"unconfigured_buffer", "cb_protocol", {.reader = "cb_reserve_back(5, 1);  // fault"}},
    {"transfer_longer_than_buffer", "cb_overrun", {.reader = R"(cb_reserve_back(0, 2);
      noc_async_read(get_noc_addr(0, src), get_write_ptr(0) + 4032, 128);  // fault
      noc_async_read_barrier();)"}},
    {"consumer_steps_over_limit",
     "cb_overrun",
     {.reader = feed_tiles(), .writer = R"(cb_wait_front(0, 1); cb_pop_front(0, 1);
      cb_wait_front(0, 2);
      cb_pop_front(0, 2);  // fault)"}},
    {"tile_index_past_buffer", "cb_overrun",
     through_compute("tile_regs_acquire();\ncopy_tile(0, 2, 0);  // fault\npack_one(16);")},
    {"pop_unordered_with_second_waiter",
     "race",
     {.reader = "cb_reserve_back(0, 1); load_tile(0, get_write_ptr(0)); cb_push_back(0, 1);",
      .writer = "cb_wait_front(0, 1);",
      .compute = R"(cb_wait_front(0, 1); for (int i = 0; i < 999; ++i) asm volatile("nop");
      cb_pop_front(0, 1);  // fault)"}}};

const std::vector<Fault> kTransferFaults = {
    {"load_before_read_barrier",
     "missing_barrier",
     {.reader = R"(noc_async_read_tile(0, src, get_write_ptr(0));  // fault
      dawdle(); if (*word_at(get_write_ptr(0)) == 7) cb_push_back(1, 1);
      noc_async_read_barrier();)"}},
    {"barrier_on_the_other_noc",
     "missing_barrier",
     {.reader = R"(cb_reserve_back(0, 1);
      noc_async_read_tile(0, src, get_write_ptr(0));  // fault
      noc_async_read_barrier(1); dawdle(); cb_push_back(0, 1); noc_async_read_barrier();)",
      .writer = "cb_wait_front(0, 1); store_tile(0, get_read_ptr(0));"}},
    {"pushed_too_soon_for_a_reader_of_another_buffer",
     "missing_barrier",
     {.reader = R"(cb_reserve_back(0, 1);
      noc_async_read_tile(0, src, get_write_ptr(0));  // fault
      cb_reserve_back(1, 1); cb_push_back(1, 1); noc_async_read_barrier();)",
      .compute = "init_sfpu(0, 16); cb_wait_front(1, 1); tile_regs_acquire(); copy_tile(0, 0, 0); pack_one(16);"}},
    {"barrier_on_another_tag", "missing_barrier", {.reader = R"(noc_async_read_set_trid(3);
      noc_async_read_tile(0, src, get_write_ptr(0));  // fault
      noc_async_read_barrier_with_trid(4); dawdle(); store_tile(0, get_write_ptr(0)); noc_async_read_barrier();)"}},
    {"flag_on_another_channel",
     "missing_barrier",
     {.reader = R"(load_tile(0, get_write_ptr(0));
      noc_async_write_multicast(get_write_ptr(0), on_cores(1, 2, get_write_ptr(0)), 2048, 2);  // fault
      noc_async_writes_flushed(); dawdle(); signal(1, 0); noc_async_write_barrier();)",
      .second = "noc_semaphore_wait(sem(0), 1); store_tile(0, get_write_ptr(0));"}},
    {"flag_to_another_core",
     "missing_barrier",
     {.reader = R"(load_tile(0, get_write_ptr(0));
      noc_async_write(get_write_ptr(0), on_core(2, get_write_ptr(0)), 2048);  // fault
      signal(1, 0); dawdle(); noc_async_write_barrier();)",
      .second = "noc_semaphore_wait(sem(0), 1); signal(2, 0);",
      .third = "noc_semaphore_wait(sem(0), 1); store_tile(0, get_write_ptr(0));"}},
    {"return_with_read_in_flight",
     "missing_barrier",
     {.reader = "noc_async_read_tile(0, src, get_write_ptr(0));  // fault"}},
    {"two_cores_write_one_page",
     "race",
     {.reader = "load_tile(0, get_write_ptr(0));\nstore_tile(0, get_write_ptr(0));  // fault",
      .second = "dawdle(); load_tile(1, get_write_ptr(0));\nstore_tile(0, get_write_ptr(0));  // fault"}},
    {"waits_for_one_signal_of_two",
     "race",
     {.reader = R"(dawdle(); dawdle(); dawdle(); noc_semaphore_wait_min(sem(0), 1);
      store_tile(0, get_write_ptr(0) + 2048);  // fault)",
      .second = "signal(0, 0);",
      .third = R"(dawdle(); load_tile(0, get_write_ptr(0));
      noc_async_write(get_write_ptr(0), on_core(0, get_write_ptr(0) + 2048), 2048);  // fault
      noc_async_write_barrier(); signal(0, 0);)"}},
    {"exact_wait_could_be_overtaken",
     "race",
     {.reader = "noc_semaphore_wait(sem(0), 1);",
      .second = "for (int round = 0; round < 2; ++round) { dawdle(); dawdle();\nsignal(0, 0);  // fault\n}"}},
    {"shared_counter",
     "race",
     {.reader = "*word_at(get_write_ptr(0)) = 0;  // fault",
      .writer = "dawdle();\n*word_at(get_write_ptr(0)) = *word_at(get_write_ptr(0)) + 1;  // fault"}},
    {"too_few_receivers", "multicast_count", {.reader = R"(load_tile(0, get_write_ptr(0));
      noc_async_write_multicast(get_write_ptr(0), on_cores(1, 2, get_write_ptr(0)), 2048, 1);  // fault
      noc_async_write_barrier();)"}},
    {"corners_not_swapped", "bad_transfer", {.writer = R"(load_tile(0, get_write_ptr(0));
      noc_async_write_multicast(get_write_ptr(0), on_cores(1, 2, get_write_ptr(0)), 2048, 2);  // fault
      noc_async_write_barrier();)"}},
    {"unicast_to_a_rectangle", "bad_transfer", {.reader = R"(load_tile(0, get_write_ptr(0));
      noc_async_write(get_write_ptr(0), on_cores(1, 2, get_write_ptr(0)), 2048);  // fault
      noc_async_write_barrier();)"}},
    {"zero_length", "bad_transfer", {.reader = "noc_async_read(get_noc_addr(0, src), get_write_ptr(0), 0);  // fault"}},
    {"logical_coordinates",
     "bad_transfer",
     {.reader = R"(noc_semaphore_inc(get_noc_addr(1, 0, get_semaphore(0)), 1);  // fault
      noc_async_atomic_barrier();)"}},
    {"atomic_to_dram", "bad_transfer", {.reader = "noc_semaphore_inc(get_noc_addr(0, dst), 1);  // fault"}},
    {"misaligned_write", "misaligned", {.reader = R"(load_tile(0, get_write_ptr(0));
      noc_async_write(get_write_ptr(0) + 4, get_noc_addr(0, dst), 64);  // fault
      noc_async_write_barrier();)"}},
    {"page_past_dram_buffer", "out_of_bounds", {.reader = "load_tile(8, get_write_ptr(0));  // fault"}},
    {"huge_length",
     "out_of_bounds",
     {.reader = R"(noc_async_read(get_noc_addr(0, src), 0xFFFFF000, 0xFFFFFFC0);  // fault
      noc_async_read_barrier();)"}}};

const std::vector<Fault> kProcessorFaults = {
    {"wild_store", "out_of_bounds", {.reader = "*word_at(0xDEAD0000) = 1;  // fault"}},
    {"null_store", "out_of_bounds", {.reader = "*word_at(0) = 1;  // fault"}},
    {"wild_call", "out_of_bounds", {.reader = "reinterpret_cast<void (*)()>(get_arg_val<uint32_t>(0))();  // fault"}},
    {"stack_overflow",
     "out_of_bounds",
     {.reader = R"(struct Deep { static __attribute__((noinline)) int go(int n) {  // fault
      volatile int pad[64]; pad[0] = n; return go(n + 1) + pad[0]; } };  // fault
      Deep::go(0);)"}},
    {"argument_past_the_list", "out_of_bounds", {.reader = "cb_push_back(0, get_arg_val<uint32_t>(6));  // fault"}},
    {"undeclared_semaphore", "out_of_bounds", {.reader = "signal(1, 5);  // fault"}},
    {"misaligned_load",
     "misaligned",
     {.reader = "load_tile(0, get_write_ptr(0));\n*word_at(get_write_ptr(0) + 2);  // fault"}},
    {"branch_on_unwritten",
     "uninitialized",
     {.reader = "if (*word_at(get_write_ptr(0)) != 0) cb_push_back(0, 1);  // fault"}},
    {"page_number_from_unwritten",
     "uninitialized",
     {.reader = "load_tile(*word_at(get_write_ptr(1)) & 7, get_write_ptr(0));  // fault"}},
    {"assertion", "assert", {.reader = "ASSERT(get_arg_val<uint32_t>(0) == 0);  // fault"}},
    {"empty_loop", "livelock", {.reader = "while (true) {}  // fault"}},
    {"polls_over_the_noc_for_ever",
     "livelock",
     {.reader = R"(do {
      noc_async_read(on_core(1, get_semaphore(0)), get_write_ptr(0), 16);  // fault
      noc_async_read_barrier();  // fault
      } while (*word_at(get_write_ptr(0)) == 0);  // fault)",
      .overrides = {"max_idle_instructions=1m"}}},
    {"pushes_and_pops_for_ever",
     "livelock",
     {.reader = "while (true) { cb_reserve_back(0, 1); cb_push_back(0, 1); }  // fault",
      .writer = "while (true) { cb_wait_front(0, 1); cb_pop_front(0, 1); }  // fault",
      .overrides = {"max_cycles=1m"}}},
    {"raw_poll_never_answered", "deadlock", {.reader = "while (*sem(0) == 0 && *sem(1) == 0) {}  // fault"}},
    {"semaphore_overshoot",
     "deadlock",
     {.reader = "noc_semaphore_wait(sem(0), 1);  // fault",
      .second = "noc_semaphore_inc(on_core(0, get_semaphore(0)), 2); noc_async_atomic_barrier();"}}};

const std::vector<Fault> kComputeFaults = {
    {"wrong_mode", "compute_state",
     through_compute("tile_regs_acquire();\nadd_tiles(0, 0, 0, 0, 0);  // fault\npack_one(16);")},
    {"wrong_operation", "compute_state",
     through_compute("add_tiles_init(0, 0); tile_regs_acquire();\nmul_tiles(0, 0, 0, 0, 0);  // fault\npack_one(16);")},
    {"exp_without_init", "compute_state",
     through_compute("tile_regs_acquire(); copy_tile(0, 0, 0);\nexp_tile(0);  // fault\npack_one(16);")},
    {"no_acquire", "compute_state", through_compute("copy_tile(0, 0, 0);  // fault\npack_one(16);")},
    {"stale_pack_format", "compute_state",
     through_compute("tile_regs_acquire(); copy_tile(0, 0, 0);\npack_one(24);  // fault",
                     {"program.circular_buffers.3.format=fp32"})},
    {"no_pack_untilize_uninit", "compute_state",
     through_compute("pack_untilize_init<1>(0, 24); pack_untilize_block<1>(0, 1, 24); copy_tile_init(0);\n"
                     "tile_regs_acquire(); copy_tile(0, 0, 0);\npack_one(16);  // fault")},
    {"no_pack_untilize_init", "compute_state",
     through_compute("cb_reserve_back(16, 1);\npack_untilize_block<1>(0, 1, 16);  // fault\ncb_push_back(16, 1);")},
    {"no_tilize_uninit", "compute_state",
     through_compute("tilize_init(0, 1, 16); copy_tile_init(0); tile_regs_acquire();\ncopy_tile(0, 0, 0);  // "
                     "fault\npack_one(16);")},
    {"no_untilize_uninit", "compute_state",
     through_compute(
         "untilize_init(0); copy_tile_init(0); tile_regs_acquire();\ncopy_tile(0, 0, 0);  // fault\npack_one(16);")},
    {"tilize_of_another_width", "compute_state",
     through_compute(
         "tilize_init(0, 2, 16); cb_reserve_back(16, 1);\ntilize_block(0, 1, 16);  // fault\ncb_push_back(16, 1);")},
    {"zero_times_infinity", "nan",
     through_compute(R"(sub_tiles_init(0, 0); tile_regs_acquire(); sub_tiles(0, 0, 0, 0, 0);
      recip_tile_init(); recip_tile(0);
      mul_unary_tile(0, 0);  // fault
      pack_one(16);)",
                     {kExpectCopy})},
    {"computes_on_unwritten_tile",
     "uninitialized",
     {.reader = "for (int t = 0; t < 8; ++t) { cb_reserve_back(0, 1); cb_push_back(0, 1); }",
      .writer = drain_tiles(16) + "  // fault",
      .compute = each_tile("tile_regs_acquire(); copy_tile(0, 0, 0); pack_one(16);"),
      .overrides = {kExpectCopy}}},
    {"last_page_not_written",
     "unwritten_output",
     {.reader = R"(for (int t = 0; t < 7; ++t) { load_tile(t, get_write_ptr(0));
      store_tile(t, get_write_ptr(0));  // fault
      })",
      .overrides = {kExpectCopy}}}};

class FaultTest : public testing::TestWithParam<Fault> {};

TEST_P(FaultTest, IsTheFirstFindingAndNamesItsLine) {
  expect_first_finding(GetParam().rig.run(), GetParam().kind, GetParam().rig.marked_lines());
}

const auto kByName = [](const auto& test) { return test.param.name; };
INSTANTIATE_TEST_SUITE_P(Buffers, FaultTest, testing::ValuesIn(kBufferFaults), kByName);
INSTANTIATE_TEST_SUITE_P(Transfers, FaultTest, testing::ValuesIn(kTransferFaults), kByName);
INSTANTIATE_TEST_SUITE_P(Processors, FaultTest, testing::ValuesIn(kProcessorFaults), kByName);
INSTANTIATE_TEST_SUITE_P(Compute, FaultTest, testing::ValuesIn(kComputeFaults), kByName);

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/cases"))) {
    if (entry.is_directory()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

class CaseTest : public testing::TestWithParam<std::string> {};

TEST_P(CaseTest, EndsAsItsScenarioExpectsUnderThreeSchedules) {
  const std::string folder = source_path("tests/cases/" + GetParam());
  const std::string scenario = read_file(folder + "/scenario.yaml");
  const std::size_t start = scenario.find("# expect: ") + 10;
  const std::string expected = scenario.substr(start, scenario.find('\n', start) - start);
  std::vector<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ranges::copy(fault_lines(entry.path().filename(), read_file(entry.path())), std::back_inserter(lines));
  }
  for (const char* jitter : {"jitter=0", "jitter=1", "jitter=2"}) {
    const CliResult run = run_cli({"run", folder, jitter, "--json"});
    if (expected.starts_with("refusal")) {
      EXPECT_EQ(run.status, 2);
      EXPECT_THAT(run.err, HasSubstr("past the end of L1"));
    } else if (expected == "ok") {
      EXPECT_EQ(run.status, 0);
      EXPECT_EQ(run.json()["findings"].dump(), "[]");
    } else {
      expect_first_finding(run, expected, lines);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, CaseTest, testing::ValuesIn(case_names()), [](const auto& test) { return test.param; });

TEST(FindingsTest, AnUninitOrAFullInitEndsTilizingAndUntilizing) {
  for (const std::string before :
       {"tilize_init(0, 1, 16); tilize_uninit(0); copy_tile_init(0);", "tilize_init(0, 1, 16); init_sfpu(0, 16);",
        "untilize_init(0); copy_tile_init(0); untilize_uninit(0);",
        "pack_untilize_init<1>(0, 16); pack_untilize_uninit(16);",
        "pack_untilize_dest_init<1>(16); init_sfpu(0, 16);"}) {
    const Rig rig = through_compute(before + "tile_regs_acquire(); copy_tile(0, 0, 0); pack_one(16);", {kExpectCopy});
    EXPECT_EQ(rig.run().json()["findings"].dump(), "[]") << before;
  }
}

TEST(FindingsTest, LikeFindingsOnManyCoresAreOne) {
  const Rig rig = {.reader = "*word_at(0) = 1;", .overrides = {"program.kernels.0.cores=0,0-7,7"}};
  const nlohmann::json findings = rig.run().json()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["cores"].size(), 64);
}

TEST(FindingsTest, ALoopStoppedEarlyForAnothersSakeIsOnlyANote) {
  const Rig rig = {.reader = "for (volatile uint32_t i = 1; i != 0; i = i | 1) {}",
                   .second = "dawdle(); signal(2, 0);\nfor (int i = 0; i < 100000; ++i) asm volatile(\"nop\");",
                   .overrides = {"max_idle_instructions=1m"}};
  const nlohmann::json findings = rig.run().json()["findings"];
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0]["core"], "0,0");
  EXPECT_EQ(findings[1]["severity"], "note");
  EXPECT_THAT(findings[1]["message"].get<std::string>(), HasSubstr("stopped early"));
}

TEST(FindingsTest, ARequestOnAReplyChannelIsNotModelled) {
  const Rig rig = {.reader = "noc_async_write(get_write_ptr(0), on_core(1, get_write_ptr(0)), 64, noc_index, 6);"};
  const CliResult run = rig.run();
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("virtual channel 6"));
}

TEST(FindingsTest, OneIsSilencedByKindAndLine) {
  const std::string folder = source_path("tests/cases/misaligned_on_blackhole");
  EXPECT_EQ(run_cli({"run", folder, "silence=misaligned@reader.cpp:7"}).status, 0);
  EXPECT_EQ(run_cli({"run", folder, "silence=[misaligned@reader.cpp:8, race]"}).status, 1);
}

TEST(FindingsTest, TheTextReadsLikeACompilersError) {
  const std::string text = run_cli({"run", source_path("tests/cases/step_over_limit")}).out;
  EXPECT_THAT(text, HasSubstr("reader.cpp:10: error: cb_overrun: a block of 2 pages steps over the limit of circular "
                              "buffer 'data' (5 pages;"));
  EXPECT_THAT(text, HasSubstr("| noc_async_read(get_noc_addr(first + i, src)"));
  EXPECT_THAT(text, HasSubstr("cure: give it a multiple of 2 pages, such as 4 or 6"));
}

TEST(FindingsTest, SchedulesNameTheFirstSeedThatFails) {
  // The poll gives up if the signal is late, which the ordinary schedule never makes it.
  const Rig rig = {
      .reader = "for (int i = 0; i < 100 && *sem(0) == 0; ++i) invalidate_l1_cache();\nASSERT(*sem(0) == 1);",
      .second = "signal(0, 0);"};
  EXPECT_EQ(rig.run().status, 0);
  const nlohmann::json search = rig.run({"--json", "--schedules", "50"}).json();
  ASSERT_EQ(search["status"], "fault");
  const int seed = search["schedules"]["first_failing_seed"];
  EXPECT_GT(seed, 0);
  EXPECT_EQ(rig.run({"--json", "jitter=" + std::to_string(seed)}).json()["cycles"], search["cycles"]);
}

}  // namespace
}  // namespace attnsim::test
