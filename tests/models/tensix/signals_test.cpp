// Flags, counters and the host's words: what they order, and who is blamed when they fall short.
#include <gmock/gmock.h>

#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(SignalsTest, AFlagOrdersOnlyWhatCameBeforeIt) {
  const auto mailbox = [](const std::string& reply) {
    const Rig rig = {.reader = R"(volatile uint32_t* box = word_at(get_write_ptr(1));
                       box[0] = box[4] = 0; cb_push_back(24, 1);
                       for (uint32_t round = 1; round <= 3; ++round) {
                         box[8] = round; box[0] = round;
                         while (box[4] != round) {}
                         dawdle();
                       })",
                     .writer = R"(volatile uint32_t* box = word_at(get_write_ptr(1)); cb_wait_front(24, 1);
                       for (uint32_t round = 1; round <= 3; ++round) {
                         while (box[0] != round) {}
                         )" + reply +
                               "\n}"};
    return rig.run().json()["findings"];
  };
  EXPECT_EQ(mailbox("box[12] = box[8];\nbox[4] = round;"), json::array());
  EXPECT_EQ(mailbox("box[4] = round;\nbox[12] = box[8];").at(0)["kind"], "race");
}

TEST(SignalsTest, ACounterThatIsWrittenWholeCanOvertakeAnExactWait) {
  const auto findings = [](const std::string& wait, const std::string& value) {
    const Rig rig = {
        .reader = "for (uint32_t round = 1; round <= 3; ++round) " + wait + ";",
        .second = "for (uint32_t round = 1; round <= 3; ++round) { dawdle(); noc_semaphore_set(sem(1), " + value + R"();
                       noc_semaphore_set_remote(get_semaphore(1), on_core(0, get_semaphore(0)));
                       noc_async_write_barrier(); })"};
    return rig.run().json()["findings"];
  };
  EXPECT_EQ(findings("noc_semaphore_wait_min(sem(0), round)", "round"), json::array());
  EXPECT_EQ(findings("noc_semaphore_wait(sem(0), 1)", "1"), json::array());
  const json race = findings("noc_semaphore_wait(sem(0), round)", "round").at(0);
  EXPECT_EQ(race["kind"], "race");
  EXPECT_THAT(race["cure"], HasSubstr("noc_semaphore_wait_min"));
}

TEST(SignalsTest, TheHostIsToldOnlyAfterTheWritesHaveArrived) {
  const auto server = [](const std::string& barrier, const std::string& afterwards = "") {
    return Rig{.reader = R"(load_tile(0, get_write_ptr(0));
                 for (uint32_t served = 0;;) {
                   while (*sem(0) == served) {}
                   noc_async_write_tile(served, dst, get_write_ptr(0));  // fault
                   )" + barrier +
                         "*sem(1) = ++served;" + afterwards + "}",
               .overrides = {R"yaml(program.host=[{write: $semaphore(0), cores: "0,0", words: [1]},
                                              {wait: $semaphore(1), cores: "0,0", equals: 1}])yaml"}};
  };
  EXPECT_EQ(server("noc_async_write_barrier();").run().json()["findings"], json::array());
  const Rig hasty = server("noc_async_writes_flushed();");
  const json finding = hasty.run().json()["findings"].at(0);
  EXPECT_EQ(finding["kind"], "missing_barrier");
  EXPECT_EQ(finding["source"], hasty.marked_lines().at(0));
  const auto severity = [&](const std::string& afterwards) {
    return server("", afterwards).run().json()["findings"].at(0)["severity"];
  };
  EXPECT_EQ(severity("noc_async_write_barrier();"), "error");
  EXPECT_EQ(severity("noc_async_write_barrier(); *word_at(get_write_ptr(1)) = served;"), "note");
}

TEST(SignalsTest, ASignalThatIsSeenDoesNotExcuseAnotherFromItsLine) {
  const Rig rig = {.reader = R"(for (uint32_t x = 1; x < 3 + get_arg_val<uint32_t>(2) / 100; ++x)
                     noc_semaphore_inc(on_core(x, get_semaphore(0)), 1);)",
                   .second = "noc_semaphore_wait(sem(0), 1);"};
  const json finding = rig.run().json()["findings"].at(0);
  EXPECT_EQ(finding["kind"], "missing_barrier");
  EXPECT_EQ(finding["severity"], "error");
}

TEST(SignalsTest, ACountThatFallsShortIsLaidAtTheSenderThatLags) {
  const Rig rig = {.reader = "noc_semaphore_wait(sem(0), 6);",
                   .second = "for (int i = 0; i < 3; ++i) signal(0, 0);",
                   .third = "for (int i = 0; i < 2; ++i) signal(0, 0);"};
  const json root = rig.run().json()["hang"].at(0);
  EXPECT_THAT(root["message"], HasSubstr("2,0"));
  EXPECT_THAT(root["message"], testing::Not(HasSubstr("1,0")));
}

TEST(SignalsTest, ASenderWithASmallShareIsNotBlamedForOneThatIsStuck) {
  const Rig rig = {.reader = "noc_semaphore_wait(sem(0), 4);",
                   .writer = "signal(0, 0);",
                   .second = "signal(0, 0); signal(0, 0);",
                   .third = "cb_wait_front(0, 1);  // fault\nsignal(0, 0);"};
  EXPECT_EQ(rig.run().json()["findings"].at(0)["source"], rig.marked_lines().at(0));
}

TEST(SignalsTest, AReceiverThatLeavesAHandshakeEarlyIsBlamedAndNotOneThatWaits) {
  const auto receiver = [](const std::string& rounds) {
    return "for (int i = 1; i <= " + rounds + "; ++i) { signal(0, 0); noc_semaphore_wait_min(sem(1), i); }";
  };
  const Rig rig = {
      .reader = "for (int i = 1; i <= 3; ++i) { noc_semaphore_wait_min(sem(0), 2 * i); signal(1, 1); signal(2, 1); }",
      .second = receiver("3"),
      .third = receiver("2")};
  EXPECT_THAT(rig.run().json()["hang"].at(0)["message"], HasSubstr("but ncrisc on core 2,0 finished"));
}

TEST(SignalsTest, AVictimOfTheHangDoesNotHideTheSenderThatLags) {
  const auto receiver = [](const std::string& rounds) {
    return "for (int i = 1; i <= 3; ++i) { if (i <= " + rounds + ") signal(0, 0); noc_semaphore_wait_min(sem(1), i); }";
  };
  const Rig rig = {
      .reader = R"(for (int i = 1; i <= 3; ++i) { noc_semaphore_wait_min(sem(0), 2 * i); signal(1, 1); signal(2, 1); }
                     cb_reserve_back(0, 1); cb_push_back(0, 1);)",
      .writer = "cb_wait_front(0, 1); signal(0, 1);",
      .second = receiver("3"),
      .third = receiver("2")};
  EXPECT_THAT(rig.run().json()["hang"].at(0)["message"], HasSubstr("(it is 5) from ncrisc on core 2,0"));
}

TEST(SignalsTest, AnAnswerThatNeverComesIsAwaitedFromTheCoreThatWasAsked) {
  const Rig rig = {
      .reader = "for (int i = 1; i <= 2; ++i) { noc_semaphore_wait(sem(1), 1); noc_semaphore_set(sem(1), 0); }",
      .second = "for (int i = 1; i <= 2; ++i) { signal(0, 1); noc_semaphore_wait_min(sem(0), i); }",
      .third = "signal(2, 1); noc_semaphore_wait(sem(1), 1);"};
  const json root = rig.run().json()["hang"].at(0);
  EXPECT_THAT(root["message"], HasSubstr("core 0,0"));
  EXPECT_THAT(root["message"], testing::Not(HasSubstr("core 2,0")));
}

}  // namespace
}  // namespace attnsim::test
