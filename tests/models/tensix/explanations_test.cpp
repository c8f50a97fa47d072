// Faults whose symptom lies far from their cause: the explanation must lead to the line marked `// fault`.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

/// Copies each tile into Dst, runs `steps`, and packs it; the output is expected to be the input.
Rig through_dst(const std::string& steps, const std::string& setup = "") {
  return {.reader = feed_tiles(),
          .writer = drain_tiles(16),
          .compute = "init_sfpu(0, 16);" + setup +
                     "\ncopy_tile_init(0);\nfor (int t = 0; t < 8; ++t) {\ncb_wait_front(0, 1); tile_regs_acquire(); "
                     "copy_tile(0, 0, 0);\n" +
                     steps + "\ncb_pop_front(0, 1); }",
          .overrides = {kExpectCopy}};
}

void expect_note(const Rig& rig, const std::string& words) {
  const json findings = rig.run().json()["findings"];
  ASSERT_FALSE(findings.empty());
  EXPECT_EQ(findings.back()["severity"], "note");
  EXPECT_THAT(findings.back()["message"], HasSubstr(words));
  EXPECT_EQ(findings.back()["source"], rig.marked_lines().at(0));
}

TEST(WrongOutputTest, AFormatThatDiffersFromTheBuffersIsNoted) {
  Rig rig = through_dst("pack_one(16);");
  rig.writer += "  // fault";
  rig.overrides.emplace_back("program.circular_buffers.2.format=fp32");
  expect_note(rig, "buffer 'dst', which holds bf16, and circular buffer 'out', which holds fp32");
}

TEST(WrongOutputTest, AGeneratorWithAnotherPageSizeIsNoted) {
  expect_note({.reader = R"(const InterleavedAddrGen<true> halves = {get_arg_val<uint32_t>(0), 1024};
                            for (int t = 0; t < 32; ++t) {
                              noc_async_read(get_noc_addr(t, halves), get_write_ptr(0), 2048);  // fault
                              noc_async_read_barrier();
                              store_tile(t, get_write_ptr(0));
                            })",
               .overrides = {"program.buffers.src.pages=32", "program.buffers.dst.pages=32", kExpectCopy}},
              "its pages are 2048 bytes apart");
}

TEST(WrongOutputTest, AnOperationOnTheWrongSlotIsNoted) {
  expect_note(through_dst("negative_tile(0);\nnegative_tile(1);  // fault\npack_one(16);"), "Dst slot 1");
}

TEST(WrongOutputTest, AReductionsMaskLeftOnIsNoted) {
  expect_note(through_dst("pack_one(16);  // fault", "reduce_init<PoolType::SUM, ReduceDim::REDUCE_ROW>(0, 1, 16);"),
              "reduce_init still has the packer");
}

TEST(WrongOutputTest, ARightOutputGetsNoNote) {
  EXPECT_EQ(through_dst("negative_tile(1);\npack_one(16);").run().json()["findings"], json::array());
}

TEST(WrongOutputTest, AnInfinityIsLaidAtTheOperationThatMadeIt) {
  const Rig rig = through_dst(R"(fill_tile(1, 0.0F); recip_tile_init(); recip_tile(1);
                                 fill_tile(0, 1e30F);
                                 square_tile(0);  // fault
                                 negative_tile(0);
                                 pack_one(16);)");
  const json result = rig.run().json();
  EXPECT_EQ(result["findings"].at(0)["kind"], "nan");
  EXPECT_EQ(result["findings"][0]["source"], rig.marked_lines().at(0));
  EXPECT_EQ(result["findings"][0]["related"].size(), 1);
  EXPECT_LT(result["findings"][0]["cycle"], result["cycles"].get<int>() / 2);
}

TEST(WrongOutputTest, UndefinedValuesAreFollowedBackThroughTheEngines) {
  Rig rig = through_dst("pack_one(16);");
  rig.reader = R"(for (int t = 0; t < 8; ++t) {
                    cb_reserve_back(0, 1);
                    noc_async_read(get_noc_addr(t, src), get_write_ptr(0), 1024);  // fault
                    noc_async_read_barrier();
                    cb_push_back(0, 1);
                  })";
  const json finding = rig.run().json()["findings"].at(0);
  EXPECT_EQ(finding["kind"], "uninitialized");
  EXPECT_THAT(finding["related"], Contains(rig.marked_lines().at(0)));
  EXPECT_THAT(through_dst("pack_one(16);", "pack_reconfig_l1_acc(1);").run().json()["findings"].at(0)["cure"],
              HasSubstr("accumulation"));
}

TEST(ExplanationTest, PagesSmallerThanTheTransferAreNoRace) {
  const Rig rig = {.reader = feed_tiles() + "  // fault",
                   .writer = drain_tiles(0),
                   .overrides = {"program.circular_buffers.0.page_bytes=1024", "program.circular_buffers.0.pages=4"}};
  const json finding = rig.run().json()["findings"].at(0);
  EXPECT_EQ(finding["kind"], "cb_protocol");
  EXPECT_EQ(finding["source"], rig.marked_lines().at(0));
  EXPECT_THAT(finding["cure"], HasSubstr("1024 bytes each"));
}

TEST(ExplanationTest, APackIntoTheWrongBufferIsBlamedAndNotTheNextOne) {
  const Rig rig = through_dst(R"(pack_one(16);
                                 acquire_dst(); copy_tile(0, 0, 0);
                                 pack_tile(0, 16);  // fault
                                 release_dst();)");
  const json finding = rig.run().json()["findings"].at(0);
  EXPECT_EQ(finding["kind"], "cb_protocol");
  EXPECT_EQ(finding["source"], rig.marked_lines().at(0));
}

TEST(ExplanationTest, ALoopThatRunsAwayThroughMemoryIsStopped) {
  const Rig rig = {.reader =
                       "for (uint32_t t = 3; t >= 0; --t) noc_async_read(get_noc_addr(t % 4096 + 64, src), "
                       "get_write_ptr(0) + t % 32 * 64, 64);"};
  const json findings = rig.run().json()["findings"];
  EXPECT_EQ(findings.at(0)["kind"], "out_of_bounds");
  EXPECT_THAT(findings.back()["message"], HasSubstr("the run is stopped"));
}

TEST(ExplanationTest, AnAddressJustBelowABufferIsPlacedByThatBuffer) {
  const Rig rig = {.reader =
                       "noc_async_read(get_noc_addr(0, dst) - 2048, get_write_ptr(0), 64); noc_async_read_barrier();"};
  EXPECT_THAT(rig.run().json()["findings"].at(0)["message"], HasSubstr("2048 bytes before buffer 'dst'"));
}

TEST(ExplanationTest, ADramAddressThatIsUsedAsOneInL1IsNamed) {
  for (const char* use : {"load_tile(0, get_arg_val<uint32_t>(1));", "*word_at(get_arg_val<uint32_t>(1)) = 1;"})
    EXPECT_THAT(Rig{.reader = use}.run().json()["findings"].at(0)["message"], HasSubstr("buffer 'dst' starts at"))
        << use;
}

TEST(ExplanationTest, ThePointerOfAnUndeclaredBufferIsExplained) {
  const Rig rig = {.reader = "load_tile(0, get_write_ptr(5));"};
  EXPECT_THAT(rig.run().json()["findings"].at(0)["cure"], HasSubstr("not declared for the core"));
}

TEST(ExplanationTest, ABarrierThatCoversOtherTransfersIsExplained) {
  for (const auto& [barrier, remark] : {std::pair("noc_async_read_barrier(1);", "a barrier on NoC 1 does not cover"),
                                        std::pair("noc_async_read_barrier_with_trid(4);", "this transfer's id, 3")}) {
    const Rig rig = {.reader = fmt::format(R"(noc_async_read_set_trid(3); noc_async_read_tile(0, src, get_write_ptr(0));
                       {} store_tile(0, get_write_ptr(0)); noc_async_read_barrier();)",
                                           barrier)};
    EXPECT_THAT(rig.run().json()["findings"].at(0)["cure"], HasSubstr(remark));
  }
}

TEST(ExplanationTest, APollWithoutVolatileIsToldWhatItLacks) {
  const Rig rig = {.reader = "while (*reinterpret_cast<uint32_t*>(get_semaphore(0)) <= get_arg_val<uint32_t>(2)) {}"};
  EXPECT_THAT(rig.run().json()["findings"].at(0)["cure"], HasSubstr("volatile"));
}

TEST(ExplanationTest, ATaggedReadNeedsItsIdSet) {
  const auto findings = [](const std::string& first) {
    return Rig{.reader = first + R"(noc_async_read_one_packet_set_state(get_noc_addr(0, src), 64);
                 noc_async_read_one_packet_with_state_with_trid(get_arg_val<uint32_t>(0), 0, get_write_ptr(0), 3);
                 noc_async_read_barrier_with_trid(3);)"}
        .run()
        .json()["findings"];
  };
  EXPECT_EQ(findings("noc_async_read_set_trid(3);"), json::array());
  EXPECT_THAT(findings("").at(0)["cure"], HasSubstr("noc_async_read_set_trid"));
}

TEST(ExplanationTest, TheNoteOnAnUnsetIdHidesNoErrorAtItsLine) {
  const Rig rig = {.reader = R"(noc_async_read_one_packet_set_state(get_noc_addr(0, src), 64);
                 noc_async_read_one_packet_with_state_with_trid(get_arg_val<uint32_t>(0), 0, get_write_ptr(0), 3);)"};
  const json finding = rig.run().json()["findings"].at(0);
  EXPECT_EQ(finding["kind"], "missing_barrier");
  EXPECT_EQ(finding["severity"], "error");
}

TEST(ExplanationTest, TheNocCannotSendALocalVariable) {
  const Rig rig = {.reader = R"(alignas(16) uint32_t words[8] = {1};
                                noc_async_write(reinterpret_cast<uint32_t>(words), on_core(1, get_write_ptr(0)), 32);
                                noc_async_write_barrier();)"};
  EXPECT_THAT(rig.run().json()["findings"].at(0)["message"], HasSubstr("the processor's own memory"));
}

TEST(ExplanationTest, TheCycleLimitBlamesTheLoopAndNotWhoWaits) {
  const Rig rig = {.reader = "cb_wait_front(1, 1);",
                   .second = "while (true) load_tile(0, get_write_ptr(0));  // fault",
                   .overrides = {"max_cycles=100000"}};
  const json findings = rig.run().json()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["source"], rig.marked_lines().at(0));
}

TEST(ExplanationTest, AReplayStopsAtTheFaultOfAProcessorThatRanAhead) {
  const TempDir folder;
  const Rig rig = {.compute = "for (int i = 0; i < 3000; ++i) asm volatile(\"nop\");\ntile_regs_commit();"};
  const json live = rig.run({"--json", "--trace", folder.path("t")}).json()["findings"].at(0);
  EXPECT_GT(live["cycle"], 3000);
  const json at = run_cli({"replay", folder.path("t"), "--until", "finding:compute_state", "--json"}).json();
  EXPECT_EQ(at["findings"].at(0), live);
  EXPECT_EQ(run_cli({"replay", folder.path("t"), "--until", "100", "--json"}).json()["replay"]["verified"], true);
}

TEST(ExplanationTest, APushThatTheEngineHasYetToMakeIsSaidToBeOne) {
  const Rig rig = {.writer = drain_tiles(16),
                   .compute = R"(init_sfpu(0, 16);
                     for (int t = 0; t < 8; ++t) { cb_wait_front(0, 1); tile_regs_acquire(); copy_tile(0, 0, 0);
                       pack_one(16); })",
                   .overrides = {"program.circular_buffers.2.pages=1"}};
  EXPECT_THAT(rig.run().json()["blocked"].dump(), HasSubstr("(1 page, 0 filled, 1 on the way)"));
}

TEST(ExplanationTest, AKernelMissingOnOneCoreIsNoCircularWait) {
  Rig rig = through_dst("const uint32_t out = 16 + get_arg_val<uint32_t>(2) / 100;\npack_one(out);");
  rig.overrides = {"program.kernels.1.cores=0,0-1,0", "program.kernels.2.cores=0,0-1,0"};
  const json root = rig.run().json()["hang"].at(0);
  EXPECT_THAT(root["message"], HasSubstr("nothing in the program supplies it"));
  EXPECT_EQ(root["cores"], json::array({"1,0"}));
}

/// Core 0 sends four tiles, each once both receivers are ready for it.
struct Handshake {
  int ready_count = 2;
  std::string reset_ready = "noc_semaphore_set(sem(0), 0);";
  std::string reset_valid = "noc_semaphore_set(sem(1), 0);";
  std::string say_ready = "signal(0, 0);";
  int valid = 1;

  json run() const {
    constexpr const char* kSender = R"(for (int t = 0; t < 4; ++t) {{
      load_tile(t, get_write_ptr(0));
      noc_semaphore_wait(sem(0), {}); {}
      noc_async_write_multicast(get_write_ptr(0), on_cores(1, 2, get_write_ptr(0)), 2048, 2);
      noc_semaphore_set(sem(1), {});
      noc_semaphore_set_multicast(get_semaphore(1), on_cores(1, 2, get_semaphore(1)), 2);
      noc_async_write_barrier();
    }})";
    const auto receiver = [&](int first_page) {
      return fmt::format(
          "for (int t = 0; t < 4; ++t) {{\n{}\n{}\nnoc_semaphore_wait(sem(1), 1);\nstore_tile({} + t, "
          "get_write_ptr(0));\n}}",
          reset_valid, say_ready, first_page);
    };
    return Rig{
        .reader = fmt::format(kSender, ready_count, reset_ready, valid), .second = receiver(0), .third = receiver(4)}
        .run()
        .json();
  }
};

TEST(HandshakeTest, TheRightOneRaisesNothing) { EXPECT_EQ(Handshake().run()["findings"], json::array()); }

TEST(HandshakeTest, ASignalThatGoesAstrayIsFound) {
  for (const auto& [call, cure] :
       {std::pair("signal(2, 0);", "which core"), std::pair("signal(0, 1);", "which address")}) {
    const json result = Handshake{.say_ready = call}.run();
    EXPECT_EQ(result["blocked"].at(0)["core"], "0,0");
    EXPECT_THAT(result["hang"].at(0)["message"], HasSubstr("where nothing waits"));
    EXPECT_THAT(result["hang"][0]["cure"], HasSubstr(cure));
  }
}

TEST(HandshakeTest, ASignalThatWasTakenWithoutWaitingHasNotGoneAstray) {
  const Rig rig = {.reader = "dawdle(); noc_semaphore_wait(sem(1), 1); noc_semaphore_wait(sem(0), 1);",
                   .second = "signal(0, 1);"};
  EXPECT_THAT(rig.run().json()["hang"].at(0)["message"], testing::Not(HasSubstr("where nothing waits")));
}

TEST(HandshakeTest, ACountAboveTheSignallersIsTheRoot) {
  const json result = Handshake{.ready_count = 3}.run();
  EXPECT_EQ(result["blocked"].at(0)["core"], "0,0");
  EXPECT_THAT(result["hang"].at(0)["cure"], HasSubstr("number of cores that signal"));
}

TEST(HandshakeTest, AFlagThatIsSentAsZeroIsNamed) {
  EXPECT_THAT(Handshake{.valid = 0}.run()["hang"].at(0)["cure"], HasSubstr("Set the word that is sent"));
}

TEST(HandshakeTest, CreditsThatAreCountedDownOrderTheReuseOfTheirSlots) {
  const auto findings = [](int credits) {
    return Rig{.reader = R"(load_tile(0, get_write_ptr(0));
                 for (int t = 0; t < 8; ++t) {
                   noc_semaphore_wait_min(sem(1), 1);
                   noc_semaphore_inc(on_core(0, get_semaphore(1)), -1); noc_async_atomic_barrier();
                   noc_async_write(get_write_ptr(0), on_core(1, get_write_ptr(1) + t % 2 * 2048), 2048);
                   noc_async_write_barrier(); signal(1, 0); dawdle();
                 })",
               .second = R"(for (int t = 0; t < 8; ++t) {
                   noc_semaphore_wait_min(sem(0), t + 1); store_tile(t, get_write_ptr(1) + t % 2 * 2048); signal(0, 1);
                 })",
               .overrides = {fmt::format("program.semaphores.1.initial={}", credits)}}
        .run()
        .json()["findings"];
  };
  EXPECT_EQ(findings(2), json::array());
  EXPECT_EQ(findings(3).at(0)["kind"], "race");
}

TEST(HandshakeTest, ADecrementThatOnlyHappensToLandInTimeOrdersNothing) {
  const Rig rig = {.reader = R"(load_tile(0, get_write_ptr(0));
                 for (int t = 0; t < 8; ++t) {
                   noc_semaphore_wait_min(sem(1), 1);
                   noc_async_write(get_write_ptr(0), on_core(1, get_write_ptr(1) + t % 2 * 2048), 2048);
                   noc_async_write_barrier(); signal(1, 0);
                   noc_semaphore_inc(on_core(0, get_semaphore(1)), -1); dawdle();
                 }
                 noc_async_atomic_barrier();)",
                   .second = R"(for (int t = 0; t < 8; ++t) {
                   noc_semaphore_wait_min(sem(0), t + 1); store_tile(t, get_write_ptr(1) + t % 2 * 2048); signal(0, 1);
                 })",
                   .overrides = {"program.semaphores.1.initial=2"}};
  EXPECT_EQ(rig.run().json()["findings"].at(0)["kind"], "race");
}

TEST(HandshakeTest, AForgottenResetIsNamed) {
  EXPECT_THAT(Handshake{.reset_ready = ""}.run()["hang"].at(0)["cure"], HasSubstr("reset it after each round"));
  EXPECT_THAT(Handshake{.reset_valid = ""}.run()["findings"].at(0)["cure"], HasSubstr("reset semaphore 1"));
}

}  // namespace
}  // namespace attnsim::test
