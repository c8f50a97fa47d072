// The event queue, range map, sparse memory and vector clocks, each against a naive model of itself.
#include <gtest/gtest.h>

#include "models/common/event_queue.h"
#include "models/common/memory.h"
#include "models/common/ordering/clock.h"
#include "models/common/random.h"
#include "models/common/ring.h"

namespace attnsim {
namespace {

constexpr int kSteps = 3000;

TEST(EventQueueTest, RunsByCycleAndThenInTheOrderOfScheduling) {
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

TEST(RangeMapTest, BehavesLikeAnArray) {
  Random random(2);
  RangeMap<int> map;
  std::array<int, 64> array{};
  for (int step = 1; step < kSteps; ++step) {
    const std::size_t begin = random.below(array.size());
    const auto range = std::span(array).subspan(begin, 1 + random.below(array.size() - begin));
    const std::size_t end = begin + range.size();
    const std::uint64_t action = random.below(3);
    if (action == 0) map.assign(begin, end, step % 3 + 1);
    if (action == 1) map.erase(begin, end);
    if (action == 2) map.update(begin, end, [](auto /*begin*/, auto /*end*/, int& value) { ++value; });
    for (int& value : range) value = std::array{step % 3 + 1, 0, value + 1}.at(action);
    map.merge_at(begin);
    std::array<int, 64> seen{};
    map.visit(0, seen.size(),
              [&](auto first, auto last, int value) { std::fill(seen.begin() + first, seen.begin() + last, value); });
    ASSERT_EQ(seen, array);
  }
}

TEST(RingTest, KeepsItsOrderAsItWrapsAndGrows) {
  Ring<int> ring;
  int pushed = 0;
  for (int popped = 0; popped < 100; ++popped) {
    ring.push_back() = pushed++;
    ring.push_back() = pushed++;
    ASSERT_EQ(ring.front(), popped);
    ring.pop_front();
  }
  EXPECT_EQ(ring.size(), 100);
}

class Counting final : public Content {
 public:
  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    for (std::uint8_t& byte : bytes) byte = offset++;
  }
};

TEST(MemoryTest, KeepsBytesAndTheirDefinednessThroughCopiesAndReferences) {
  constexpr std::uint64_t kBase = 16384 - 100;
  constexpr int kUndefined = -1;
  Random random(3);
  const Counting counting;
  Memory memory;
  std::vector<int> model(256, kUndefined);
  for (int step = 0; step < kSteps; ++step) {
    const std::uint32_t size = 1 + random.below(24);
    const std::uint64_t to = random.below(model.size() - size);
    const std::uint64_t from = random.below(model.size() - size);
    std::vector<int> written(model.begin() + from, model.begin() + from + size);
    if (step % 50 == 0) {
      memory.refer(kBase + to, size, &counting, from);
      for (std::uint32_t i = 0; i < size; ++i) written[i] = static_cast<int>(from + i);
    } else if (step % 50 == 1) {
      memory.write(kBase + to, std::vector<std::uint8_t>(size, 7));
      written.assign(size, 7);
    } else {
      Payload payload;
      memory.copy_out(kBase + from, size, payload);
      memory.copy_in(kBase + to, payload);
    }
    std::ranges::copy(written, model.begin() + to);
    const std::uint64_t probe = random.below(model.size());
    const Word word = memory.load(kBase + probe, 1);
    ASSERT_EQ(word.undefined != 0 ? kUndefined : static_cast<int>(word.value), model[probe]);
  }
}

TEST(MemoryChunkTest, ItsBlockBitsStandForTheMask) {
  constexpr std::size_t kUsed = 2048;
  constexpr std::size_t kBase = MemoryChunk::kBytes - kUsed;
  Random random(5);
  MemoryChunk chunk;
  std::vector<std::uint8_t> bytes(kUsed, 0);
  std::vector<std::uint8_t> mask(kUsed, 0xFF);
  int views = 0;
  for (int step = 0; step < kSteps; ++step) {
    const std::size_t unit = step % 2 == 0 ? 128 : 1;
    const std::size_t size = unit * (1 + random.below(step % 4 == 1 ? 600 : 6));
    const std::size_t to = unit * random.below((kUsed - size) / unit + 1);
    std::fill_n(&bytes[to], size, step);
    std::fill_n(&mask[to], size, 0);
    if (step % 5 == 0) mask[to + random.below(size)] = 0x10;
    chunk.write(kBase + to, {&bytes[to], size}, step % 5 < 2 ? &mask[to] : nullptr);

    std::vector<std::uint8_t> read(kUsed);
    std::vector<std::uint8_t> undefined(kUsed);
    chunk.read(kBase, read, undefined.data());
    ASSERT_EQ(std::tie(read, undefined), std::tie(bytes, mask));
    const std::size_t from = random.below(kUsed - 100);
    if (const std::uint8_t* view = chunk.view_if_defined(kBase + from, 100)) {
      ++views;
      ASSERT_TRUE(std::equal(view, view + 100, &bytes[from]));
      ASSERT_EQ(std::count(&mask[from], &mask[from + 100], 0), 100);
    }
  }
  EXPECT_GT(views, kSteps / 10);
}

TEST(ClockTest, KnowsWhatAFullVectorClockKnows) {
  constexpr AgentId kAgents = 4 * kAgentsPerGroup;
  Random random(4);
  std::vector<Clock> clocks;
  std::vector<std::vector<std::uint32_t>> full(kAgents, std::vector<std::uint32_t>(kAgents));
  for (AgentId agent = 0; agent < kAgents; ++agent) {
    clocks.emplace_back(agent);
    full[agent][agent] = 1;
  }
  for (int step = 0; step < kSteps; ++step) {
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
