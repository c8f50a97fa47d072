#include "models/common/ordering/clock.h"

#include <gtest/gtest.h>

#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

TEST(ClockTest, KnowsWhatAFullVectorClockKnows) {
  constexpr AgentId kAgents = 4 * kAgentsPerGroup;
  Random random(4);
  std::vector<Clock> clocks;
  std::vector<std::vector<std::uint32_t>> full(kAgents, std::vector<std::uint32_t>(kAgents));
  for (AgentId agent = 0; agent < kAgents; ++agent) {
    clocks.emplace_back(agent);
    full[agent][agent] = 1;
  }
  for (int step = 0; step < 3000; ++step) {
    const AgentId from = random.below(kAgents);
    const AgentId to = step % 4 == 0 ? random.below(kAgents) : from ^ (1 + random.below(7));
    clocks[to].join(clocks[from].release());
    for (AgentId agent = 0; agent < kAgents; ++agent) full[to][agent] = std::max(full[to][agent], full[from][agent]);
    ++full[from][from];
    for (AgentId agent = 0; agent < kAgents; ++agent) {
      ASSERT_TRUE(full[to][agent] == 0 || clocks[to].knows(agent, full[to][agent]));
      ASSERT_FALSE(clocks[to].knows(agent, full[to][agent] + 1));
    }
  }
}

}  // namespace
}  // namespace attnsim
