// A call that is left out has no line, so the report must lead to the place where it belongs.
#include <gmock/gmock.h>

#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// The first finding must name the marked line as another party's.
json first_finding_that_cites(const Rig& rig) {
  json finding = rig.run().json()["findings"].at(0);
  EXPECT_THAT(finding["related"].get<std::vector<std::string>>(), Contains(rig.marked_lines().at(0))) << finding;
  return finding;
}

/// Core 1,0 fills buffer 0 of core 0,0, a page for each credit.
Rig remote_fill(const std::string& receiver_round,
                const std::string& await_credit = "noc_semaphore_wait_min(sem(0), t + 1);") {
  return {.reader = "for (int t = 0; t < 8; ++t) {\n" + receiver_round + "\n}",
          .writer = drain_tiles(0),
          .second = "load_tile(0, get_write_ptr(1)); for (int t = 0; t < 8; ++t) { " + await_credit + R"(
            noc_async_write(get_write_ptr(1), on_core(0, get_write_ptr(0) + t % 2 * 2048), 2048);
            noc_async_write_barrier(); signal(0, 1); })"};
}

constexpr const char* kReceiverRound =
    "cb_reserve_back(0, 1); signal(1, 0); noc_semaphore_wait_min(sem(1), t + 1); cb_push_back(0, 1);";

TEST(OmissionsTest, AMissingPopWithinACircleOfWaitsIsLaidAtItsWait) {
  const json finding = first_finding_that_cites({.reader = feed_tiles() + "cb_push_back(1, 1);",
                                                 .writer = "cb_wait_front(0, 1);  // fault\ncb_wait_front(1, 1);"});
  EXPECT_THAT(finding["message"], HasSubstr("no code on that core has a pop for them"));
}

TEST(OmissionsTest, AMissingPushOfAComputeKernelIsLaidAtItsReserve) {
  const json finding =
      first_finding_that_cites({.compute = "cb_reserve_back(24, 1);  // fault\ncb_wait_front(24, 1);"});
  EXPECT_THAT(finding["cure"], HasSubstr("missing push"));
}

TEST(OmissionsTest, PagesThatAreTakenAgainAndAgainAreSaidToBeKept) {
  const json finding =
      first_finding_that_cites({.reader = feed_tiles() + "cb_push_back(1, 1);",
                                .writer = R"(for (uint32_t t = 0; t < 3 + get_arg_val<uint32_t>(2) / 100; ++t) {
                                     cb_wait_front(0, 1);  // fault
                                   }
                                   cb_wait_front(1, 1); cb_pop_front(0, 1);)"});
  EXPECT_THAT(finding["message"], HasSubstr("waited for 3 times"));
}

TEST(OmissionsTest, PagesThatAreMerelyInUseAreNot) {
  const Rig rig = {.reader = feed_tiles() + "cb_push_back(1, 1);",
                   .writer = "cb_wait_front(0, 1); cb_wait_front(1, 1); cb_pop_front(0, 1);"};
  EXPECT_THAT(rig.run().json()["findings"].at(0)["cure"], Not(HasSubstr("missing pop")));
}

TEST(OmissionsTest, APackerThatRunsPastItsBufferMayLackAPush) {
  const json finding = first_finding_that_cites({.compute = R"(init_sfpu(0, 16);
    for (uint32_t t = 0; t < 3 + get_arg_val<uint32_t>(2) / 100; ++t) {
      cb_reserve_back(16, 1);  // fault
      acquire_dst(); pack_tile(0, 16); release_dst();
    })"});
  EXPECT_EQ(finding["kind"], "cb_overrun");
  EXPECT_THAT(finding["cure"], HasSubstr("missing cb_push_back"));
}

TEST(OmissionsTest, ARaceOnPagesThatAnotherCoreFillsNamesTheReceiversLine) {
  EXPECT_EQ(remote_fill(kReceiverRound).run().json()["findings"], json::array());
  const auto cure = [](const std::string& round) { return first_finding_that_cites(remote_fill(round))["cure"]; };
  EXPECT_THAT(cure("dawdle(); signal(1, 0); noc_semaphore_wait_min(sem(1), t + 1);\ncb_push_back(0, 1);  // fault"),
              HasSubstr("cb_reserve_back the pages before telling ncrisc of core 1,0"));
  EXPECT_THAT(cure("dawdle(); signal(1, 0);\ncb_reserve_back(0, 1);  // fault\nnoc_semaphore_wait_min(sem(1), t + 1); "
                   "cb_push_back(0, 1);"),
              HasSubstr("signal it after the reserve"));
  EXPECT_THAT(cure("cb_reserve_back(0, 1); signal(1, 0);\ncb_push_back(0, 1);  // "
                   "fault\nnoc_semaphore_wait_min(sem(1), t + 1);"),
              HasSubstr("push only after waiting"));
}

TEST(OmissionsTest, ASignalThatNothingWaitsForIsNotedOnlyAfterAFault) {
  EXPECT_THAT(remote_fill(kReceiverRound, "dawdle();").run({}).out,
              HasSubstr("this signals semaphore 0 of core 1,0, where nothing ever waits for it"));
  EXPECT_EQ((Rig{.reader = "signal(1, 0);", .second = "return;"}.run().json()["findings"]), json::array());
}

TEST(OmissionsTest, AMissingSignalIsLaidAtTheWaitWhoseSupplierHasNone) {
  Rig rig = remote_fill("cb_reserve_back(0, 1); noc_semaphore_wait_min(sem(1), t + 1); cb_push_back(0, 1);",
                        "\nnoc_semaphore_wait_min(sem(0), t + 1);  // fault\n");
  rig.writer.clear();
  const json finding = rig.run().json()["findings"].at(0);
  EXPECT_EQ(finding["source"], rig.marked_lines().at(0));
  EXPECT_THAT(finding["message"], HasSubstr("ncrisc on core 0,0 has no call that signals"));
}

TEST(OmissionsTest, ACallThatHasSignalledAnotherWordMayYetSignalThisOne) {
  const Rig rig = {
      .reader = R"(for (uint32_t t = 0; t < 2 + get_arg_val<uint32_t>(2) / 100; ++t) {
                     signal(1, t); noc_semaphore_wait_min(sem(0), 2);
                   })",
      .second = "noc_semaphore_wait(sem(0), 1); signal(0, 0); noc_semaphore_wait(sem(1), 1); signal(0, 0);"};
  EXPECT_THAT(rig.run().json()["hang"].at(0)["cure"], HasSubstr("Compare the count"));
}

TEST(OmissionsTest, ASignalThatTheHostWaitsForIsHeeded) {
  const Rig rig = {.reader = "return;",
                   .second = "signal(0, 0);",
                   .third = "cb_wait_front(0, 1);",
                   .overrides = {R"yaml(program.host=[{wait: $semaphore(0), cores: "0,0", equals: 1}])yaml"}};
  EXPECT_EQ(rig.run().json()["findings"].size(), 1);
}

TEST(OmissionsTest, AWorkerThatWasNeverToldToStartIsNamed) {
  const std::string worker = "for (int i = 1; i <= 2; ++i) { noc_semaphore_wait_min(sem(0), i); signal(0, 1); }";
  const Rig rig = {.reader = "for (int i = 1; i <= 2; ++i) { signal(1, 0); noc_semaphore_wait_min(sem(1), 2 * i); }",
                   .second = worker,
                   .third = worker};
  EXPECT_THAT(rig.run().json()["hang"].at(0)["message"], HasSubstr("(it is 1) from ncrisc on core 2,0"));
}

TEST(OmissionsTest, AnOvershootNamesTheWaitThatAMissingResetLetsThrough) {
  const json finding =
      first_finding_that_cites({.reader = "signal(1, 1); dawdle(); dawdle(); noc_semaphore_wait(sem(0), 1);",
                                .second = R"(for (uint32_t t = 0; t < 3 + get_arg_val<uint32_t>(2) / 100; ++t) {
           noc_semaphore_wait(sem(1), 1);  // fault
           signal(0, 0);
         })"});
  EXPECT_THAT(finding["cure"], HasSubstr("Reset semaphore 1 in each round"));
}

TEST(OmissionsTest, PagesThatAreLeftOverAreNotedOnlyIfTheOutputIsWrong) {
  const auto run = [](const std::string& written_page) {
    return Rig{.reader =
                   "for (int t = 0; t < 9; ++t) { cb_reserve_back(0, 1); load_tile(t % 8, get_write_ptr(0)); "
                   "cb_push_back(0, 1); }",
               .writer = "for (int t = 0; t < 8; ++t) { cb_wait_front(0, 1); store_tile(" + written_page +
                         ", get_read_ptr(0)); cb_pop_front(0, 1); }",
               .overrides = {kExpectCopy}}
        .run()
        .json()["findings"];
  };
  EXPECT_EQ(run("t"), json::array());
  EXPECT_THAT(run("7 - t").at(0)["message"], HasSubstr("leaves 1 page in circular buffer 'in'"));
}

}  // namespace
}  // namespace attnsim::test
