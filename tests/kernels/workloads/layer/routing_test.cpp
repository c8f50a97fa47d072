#include "kernels/workloads/layer/graph/routing.h"

#include <cmath>
#include <set>

#include "base/error.h"
#include "tests/kernels/workloads/layer/layer_setup.h"

namespace attnsim::test {
namespace {

ops::Routing routed(const std::string& rule, std::uint32_t tokens, std::uint64_t seed = 0) {
  return routing_by_rule(RoutingRule::parse(rule, seed), tokens, {.count = 128, .per_token = 8});
}

TEST(ExpertRouting, ATokensExpertsAreDistinct) {
  for (const char* rule : {"uniform", "balanced", "zipf:1", "zipf:8"}) {
    const std::vector<std::uint32_t> choices = routed(rule, 50).choices;
    ASSERT_EQ(choices.size(), 400);
    for (auto first = choices.begin(); first != choices.end(); first += 8)
      EXPECT_EQ(std::set(first, first + 8).size(), 8) << rule;
  }
}

TEST(ExpertRouting, EachRuleReachesAsManyExpertsAsItShould) {
  for (const std::uint32_t tokens : {1, 4, 16, 64}) {
    EXPECT_EQ(experts_reached(routed("balanced", tokens)), std::min(128U, 8 * tokens));
    EXPECT_NEAR(experts_reached(routed("uniform", tokens, tokens)), 128 * (1 - std::pow(1 - 8.0 / 128, tokens)), 2.5);
  }
  EXPECT_LT(experts_reached(routed("zipf:1", 16)) + 15, experts_reached(routed("uniform", 16)));
}

TEST(ExpertRouting, FollowsTheSeed) {
  EXPECT_EQ(routed("uniform", 4, 1).choices, routed("zipf:0", 4, 1).choices);
  EXPECT_NE(routed("uniform", 4, 1).choices, routed("uniform", 4, 2).choices);
}

TEST(ExpertRouting, TheRouterStaysWithinItsBestGroups) {
  const Array scores = {{1, 6}, {9, 0, 6, 5, 7, 1}};
  const auto picks = [&](const Selection& selection) {
    return routing_by_scores(scores, {.count = 6, .per_token = 2, .selection = selection}).choices;
  };
  EXPECT_THAT(picks({}), testing::ElementsAre(0, 4));
  EXPECT_THAT(picks({.groups = 3, .kept_groups = 1}), testing::ElementsAre(0, 1));
  EXPECT_THAT(picks({.groups = 3, .kept_groups = 1, .scores_of_group = 2}), testing::ElementsAre(2, 3));
}

TEST(ExpertRouting, RefusesOtherRules) {
  for (const char* rule : {"random", "zipf", "zipf:", "zipf:-1", "zipf:nan"})
    EXPECT_THROW(RoutingRule::parse(rule, 0), InputError) << rule;
}

}  // namespace
}  // namespace attnsim::test
