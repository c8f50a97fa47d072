#include "viz/hang_text.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "tests/traces/scripted_run.h"

namespace attnsim::viz {
namespace {

using testing::HasSubstr;
using trace::ScriptedRun;
using trace::WaitKind;

void expect_one_screen(const std::string& text) {
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 30) << text;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 120U) << line;
}

TEST(HangText, ShowsTheRootAndFoldsItsVictimsIntoALine) {
  ScriptedRun run;
  const auto reader = run.add_actor("0,0", "ncrisc");
  const auto writer = run.add_actor("0,0", "brisc");
  const auto data = run.add_buffer("0,0", "data", 2);
  run.push(reader, "reader.cpp:11", data, 1, 1);
  run.finish(reader);
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 2, 1, {reader});
  for (int i = 1; i <= 300; ++i) {
    const std::string core = std::to_string(i) + ",0";
    run.stick(run.add_actor(core, "brisc"), "peer.cpp:4", WaitKind::kWordAtLeast, run.add_object(core, "semaphore 0"),
              1, 0, {writer});
  }
  EXPECT_EQ(hang_text(run.explain()), R"(Hang: no progress after cycle 3030. 1 root, 300 victims.

Root 1: supplier finished at writer.cpp:8, brisc on core 0,0, since cycle 30
  > writer.cpp:8: wait();
  brisc on core 0,0 waits for 2 filled pages of buffer 'data' (2 pages, 1 filled), but ncrisc on core 0,0 finished at
  cycle 20 (1 pushed and 0 popped in all).
  See reader.cpp:11
  Last operations:
    cycle 10: ncrisc on core 0,0 pushed 1 page, leaving 1 at reader.cpp:11
  Cure: Push as many pages as the consumer waits for: look for a missing push, and compare the two loop counts.

Waiting as a result:
   300 at peer.cpp:4: such as brisc on core 1,0 for semaphore 0 to reach 1 (it is 0)
)");
}

TEST(HangText, FitsOneScreenWithAnyNumberOfRootsAndLongNames) {
  for (const int name_length : {4, 900}) {
    ScriptedRun run;
    for (int i = 0; i < 64; ++i) {
      const std::string number = std::to_string(i);
      const auto reader = run.add_actor(number + ",0", "ncrisc");
      const auto buffer = run.add_buffer(number + ",0", std::string(name_length, 'k'), 2);
      for (int page = 0; page < 4; ++page) run.pop(reader, "reader.cpp:99", buffer, 1, 0);
      run.stick(reader, "reader.cpp:" + number, WaitKind::kSpace, buffer, 4, 2, {});
      run.stick(run.add_actor(number + ",0", "brisc"), "writer.cpp:" + number, WaitKind::kData, buffer, 1, 0, {reader});
      expect_one_screen(hang_text(run.explain()));
    }
    EXPECT_THAT(hang_text(run.explain()),
                testing::AllOf(HasSubstr("64 roots, 64 victims"), HasSubstr("more roots"), HasSubstr("other waits")));
  }
}

TEST(HangText, KeepsControlCodesOffTheTerminal) {
  ScriptedRun run;
  run.stick(run.add_actor("0,0", "brisc"), "a.cpp:1", WaitKind::kData, run.add_buffer("0,0", "\x1b[2J\n\xff", 1), 1, 0,
            {});
  EXPECT_THAT(hang_text(run.explain()), HasSubstr("buffer '\uFFFD[2J \uFFFD'"));
}

TEST(HangText, SaysThatAnIdleKernelIsNoHang) {
  ScriptedRun run;
  EXPECT_EQ(hang_text(run.explain()), "");
  const auto host = run.add_actor("", "host", trace::ActorKind::kHost);
  run.finish(host);
  run.stick(run.add_actor("0,0", "brisc"), "a.cpp:1", WaitKind::kWordChanges, run.add_object("0,0", "mailbox"), 0, 7,
            {host});
  EXPECT_EQ(hang_text(run.explain()),
            "No hang: the kernel is idle after cycle 20, with 1 actor waiting for more work.\n"
            "  brisc on core 0,0 waits for mailbox to change from 7, and the host has no more work for it.\n");
}

}  // namespace
}  // namespace attnsim::viz
