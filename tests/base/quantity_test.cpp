#include "base/quantity.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "traces/events/event.h"

namespace attnsim {
namespace {

template <typename Left, typename Right>
constexpr bool kAdds = requires(Left left, Right right) {
  left + right;
};
template <typename Left, typename Right>
constexpr bool kCompares = requires(Left left, Right right) {
  left < right;
};

TEST(Quantity, DifferentMeaningsDoNotMix) {
  EXPECT_FALSE((std::is_constructible_v<Cycle, Bytes>));
  EXPECT_FALSE((std::is_constructible_v<trace::SiteId, trace::ActorId>));
  EXPECT_FALSE((kAdds<Cycle, Bytes>));
  EXPECT_FALSE((kCompares<Cycle, Bytes>));
  EXPECT_TRUE((kAdds<Cycle, Cycle> && kCompares<Cycle, Cycle>));
}

TEST(Quantity, SumsKeepTheirUnitAndFractionsAreNotCut) {
  EXPECT_TRUE((std::is_same_v<decltype(Cycle{3} + 1), Cycle>));
  EXPECT_EQ(Cycle{3} + 0.5, 3.5);
}

TEST(Quantity, IsWrittenAsItsNumber) {
  EXPECT_EQ(fmt::format("{:>4}", Bytes{64}), "  64");
  EXPECT_EQ(nlohmann::json(Cycle{7}).dump(), "7");
}

}  // namespace
}  // namespace attnsim
