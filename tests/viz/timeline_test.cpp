#include "viz/report/timeline.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/traces/scripted_run.h"

namespace attnsim::viz {
namespace {

using trace::EventKind;
using Steps = std::vector<std::pair<std::string, Cycle>>;

/// The activity and the cycles of each span of the first actor.
Steps steps_of(const nlohmann::ordered_json& timeline) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::vector<std::uint64_t> numbers = {0};
  std::uint32_t bits = 0;
  std::uint32_t held = 0;
  std::uint32_t shift = 0;
  for (const char digit : timeline["actors"][0]["spans"].get<std::string>()) {
    bits = bits << 6U | kDigits.find(digit);
    if ((held += 6) < 8) continue;
    const std::uint64_t byte = bits >> (held -= 8);
    numbers.back() |= (byte & 127U) << shift;
    shift = (byte & 128U) != 0 ? shift + 7 : 0;
    if (shift == 0) numbers.push_back(0);
  }
  Steps steps;
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 2)
    steps.emplace_back(timeline["states"][numbers[i + 1]]["activity"], numbers[i]);
  return steps;
}

TEST(TimelineTest, SpansFollowTheEvents) {
  trace::ScriptedRun run;
  const trace::ActorId actor = run.add_actor("0,0", "brisc");
  run.then({.kind = EventKind::kStart, .actor = actor});
  run.then({.kind = EventKind::kWork, .actor = actor, .other = run.add_label("matmul"), .amount = 4});
  run.stick(actor, "reader.cpp:3", trace::WaitKind::kSpace, run.add_buffer("0,0", "k", 2), 4, 2, {});
  Timeline timeline;
  run.play(timeline);
  EXPECT_EQ(steps_of(timeline.finish(run, 1000)),
            (Steps{{"idle", 10}, {"running", 10}, {"working", 4}, {"running", 6}, {"space", 970}}));
}

TEST(TimelineTest, ALongRunIsSummedWithExactTotalsAndAnExactEnd) {
  trace::ScriptedRun run;
  const trace::ActorId actor = run.add_actor("0,0", "brisc");
  Timeline timeline(400);
  for (Cycle cycle = 0; cycle < 100'000; cycle += 10) {
    timeline.record({.cycle = cycle, .kind = EventKind::kWaitEnd, .actor = actor});
    timeline.record({.cycle = cycle + 3, .kind = EventKind::kWaitBegin, .actor = actor});
  }
  const Steps steps = steps_of(timeline.finish(run, 100'000));
  std::map<std::string, Cycle> totals;
  for (const auto& step : steps) totals[step.first] += step.second;
  EXPECT_LE(steps.size(), 401);
  EXPECT_EQ(totals, (std::map<std::string, Cycle>{{"running", 30'000}, {"data", 70'000}}));
  EXPECT_EQ(Steps(steps.end() - 2, steps.end()), (Steps{{"running", 3}, {"data", 7}}));
}

}  // namespace
}  // namespace attnsim::viz
