#include <gtest/gtest.h>

#include "models/common/numbers/random.h"
#include "models/common/schedule/event_queue.h"

namespace attnsim {
namespace {

TEST(EventQueueTest, RunsByCycleAndThenInTheOrderOfScheduling) {
  constexpr int kSteps = 3000;
  Random random(1);
  EventQueue queue;
  std::vector<std::pair<Cycle, int>> ran;
  int scheduled = 0;
  const std::function<void()> spawn = [&] {
    const Cycle due = queue.now() + random.below(4) * (random.below(2) == 0 ? 1 : 2048);
    queue.call(due, [&, due, order = scheduled++] {
      EXPECT_EQ(queue.now(), due);
      ran.emplace_back(due, order);
      for (int child = 0; child < 2 && scheduled < kSteps; ++child) spawn();
    });
  };
  spawn();
  queue.run_through();
  EXPECT_EQ(ran.size(), kSteps);
  EXPECT_TRUE(std::ranges::is_sorted(ran));
}

TEST(RecyclerTest, HandsOutTheLastGivenBackBeforeMakingAnother) {
  Recycler<int> recycler;
  int& first = recycler.take();
  int& second = recycler.take();
  recycler.give_back(second);
  recycler.give_back(first);
  EXPECT_EQ(&recycler.take(), &first);
  EXPECT_EQ(&recycler.take(), &second);
  recycler.take();
  EXPECT_EQ(recycler.all().size(), 3);
}

}  // namespace
}  // namespace attnsim
