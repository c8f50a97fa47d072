// DPRINT with a format.
#include <gmock/gmock.h>

#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(PrintTest, AFormatTakesEachKindOfValue) {
  const Rig rig = {.reader = R"(DPRINT("{} {:#x} {:>4} {:.2f} {}{} {{}}\n", -3, 255u, 7, 1.5f, "text", '!');
    DEVICE_PRINT("{1} {0}", 1, uint64_t{1} << 40); DPRINT << " " << HEX() << 16 << ENDL();
    DPRINT("plain\n");)"};
  EXPECT_THAT(rig.run().err, AllOf(HasSubstr("] -3 0xff    7 1.50 text! {}\n"), HasSubstr("] 1099511627776 1 10\n"),
                                   HasSubstr("] plain\n")));
}

TEST(PrintTest, AFormatThatDoesNotFitIsSaid) {
  const Rig rig = {.reader = R"(DPRINT("{} {}\n", 1); DPRINT("{:{}}", 1, 2000000000); DPRINT("{:2000000000}", 1);)"};
  EXPECT_THAT(rig.run().err, AllOf(HasSubstr("] {} {} (cannot be formatted: argument not found)"),
                                   HasSubstr("] {:{}} (cannot"), HasSubstr("] {:2000000000} (cannot")));
}

TEST(PrintTest, AThreadsOwnPrintTakesAFormatOrAStatement) {
  const std::string body = R"(DPRINT_DATA1("noc {}\n", noc_index); DPRINT_MATH("never\n");)";
  EXPECT_THAT((Rig{.reader = body, .writer = body}.run().err),
              AllOf(HasSubstr("] noc 1"), Not(HasSubstr("noc 0")), Not(HasSubstr("never"))));
  const Rig commented = {.writer = R"(// DPRINT_DATA0("one day");
    DPRINT_DATA0(DPRINT << "streamed" << ENDL());)"};
  EXPECT_THAT(commented.run().err, HasSubstr("] streamed"));
  const Rig mixed = {.writer = R"(DPRINT_DATA0({ DPRINT << "block" << ENDL(); });
    DPRINT_DATA1("alone\n"); DPRINT_DATA1(DPRINT << "never" << ENDL());)"};
  EXPECT_THAT(mixed.run().err, AllOf(HasSubstr("] block"), HasSubstr("] alone"), Not(HasSubstr("never"))));
}

TEST(PrintTest, AnEarlierTtMetalHasStatementsOfAnyFormAndNoLaterNames) {
  Rig rig = {.writer = R"(DPRINT_DATA0({ int a = 1, b = 2; DPRINT << a + b << ENDL(); }) riscv_wait(1);)",
             .overrides = {"program.tt_metal=2026-04"}};
  EXPECT_THAT(rig.run().err, HasSubstr("set program.tt_metal"));
  rig.overrides = {"program.tt_metal=2025-10"};
  EXPECT_THAT(rig.run().err, HasSubstr("] 3"));
  rig.compute = "copy_init(0);";
  EXPECT_THAT(rig.run().err, HasSubstr("program.tt_metal hides the names that came after 2026-01"));
  rig.overrides = {"program.tt_metal=newest"};
  EXPECT_THAT(rig.run().err, HasSubstr("program.tt_metal must be a year and a month"));
}

}  // namespace
}  // namespace attnsim::test
