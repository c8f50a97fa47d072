// The log of global memory and the order that counters carry, against plain models of both.
#include "models/gpu/ordering/global_log.h"

#include <gtest/gtest.h>

#include <set>

#include "models/common/numbers/random.h"
#include "models/gpu/ordering/counter.h"

namespace attnsim::gpu {
namespace {

TEST(GlobalLogTest, TheFirstConflictIsFoundExactlyWhenAComparisonOfAllPairsFindsIt) {
  constexpr std::uint32_t kCtas = 5;
  struct Past {
    Rows rows;
    bool writes;
  };
  const auto overlap = [](const Rows& a, const Rows& b) {
    for (std::uint32_t i = 0; i < a.count * b.count; ++i) {
      const std::int64_t gap = a.offset_of(i / b.count) - b.offset_of(i % b.count);
      if (gap < b.bytes && -gap < a.bytes) return true;
    }
    return false;
  };
  int conflicts = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    GlobalLog log;
    std::vector<Past> past;
    std::vector<Knowledge> clocks;
    for (std::uint32_t cta = 0; cta < kCtas; ++cta) clocks.emplace_back(CtaId{0, cta * 1000}, 1);
    std::array<Counter, 2> counters;
    // The accesses that each CTA, and then each counter, is ordered after.
    std::array<std::set<std::size_t>, kCtas + 2> follows;
    for (int step = 0; step < 100; ++step) {
      const std::size_t cta = random.below(kCtas);
      Knowledge& known = clocks[cta];
      if (const std::size_t counter = random.below(3); counter < counters.size()) {
        counters[counter].add(1, known);
        follows[kCtas + counter].merge(follows[cta]);
        follows[cta] = follows[kCtas + counter];
        continue;
      }
      const std::uint32_t unit = 1U << random.below(11);
      const auto units = [&](std::uint32_t most) { return static_cast<std::uint32_t>(random.below(most) * unit); };
      const Past next = {{{0, units(40)}, 3, unit + units(3), units(9)}, random.below(3) == 0};
      bool expected = false;
      for (std::size_t i = 0; i < past.size(); ++i)
        expected |= (next.writes || past[i].writes) && overlap(next.rows, past[i].rows) && !follows[cta].contains(i);
      const Milestone over = {0, known.of(0) + 1};
      known.learn(over);
      const GlobalAccess access = {next.writes ? GlobalUse::kWrite : GlobalUse::kRead, false, known.cta(), over};
      ASSERT_EQ(log.record(next.rows, access, known).has_value(), expected) << seed << " " << step;
      conflicts += expected ? 1 : 0;
      if (expected) break;
      follows[cta].insert(past.size());
      past.push_back(next);
    }
  }
  EXPECT_GT(conflicts, 50);
}

TEST(CounterTest, AfterAResetAWaitLearnsOfTheNewRound) {
  Counter counter;
  std::vector<Knowledge> clocks;
  for (const std::int32_t amount : {1, -1, 1, 1}) {
    Knowledge& known = clocks.emplace_back(CtaId{0, static_cast<std::uint32_t>(clocks.size())}, 1);
    known.learn(Milestone{0, 1});
    counter.add(amount, known);
  }
  Knowledge waiter({0, 9}, 1);
  counter.acquire(1, waiter);
  EXPECT_EQ(counter.value(), 2);
  EXPECT_TRUE(waiter.covers({0, 2}, {0, 1}));
  EXPECT_FALSE(waiter.covers({0, 3}, {0, 1}));
}

}  // namespace
}  // namespace attnsim::gpu
