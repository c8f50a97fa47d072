// The range map against an array, in which 0 stands for a gap.
#include "models/common/memory/range_map.h"

#include <gtest/gtest.h>

#include <span>

#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

using Cells = std::array<int, 64>;

auto copying_to(Cells& cells) {
  return [&](auto first, auto last, int value) { std::fill(cells.begin() + first, cells.begin() + last, value); };
}

Cells cells_of(const RangeMap<int>& map, std::size_t begin = 0, std::size_t end = Cells().size()) {
  Cells cells{};
  map.visit(begin, end, copying_to(cells));
  return cells;
}

TEST(RangeMapTest, BehavesLikeAnArray) {
  Random random(2);
  RangeMap<int> map;
  Cells array{};
  for (int step = 1; step < 3000; ++step) {
    const std::size_t begin = random.below(array.size());
    const auto range = std::span(array).subspan(begin, 1 + random.below(array.size() - begin));
    const std::size_t end = begin + range.size();
    const std::uint64_t action = random.below(3);
    if (action == 0) map.assign(begin, end, step % 3 + 1);
    if (action == 1) map.erase(begin, end);
    if (action == 2) map.update(begin, end, [](auto /*begin*/, auto /*end*/, int& value) { ++value; });
    for (int& value : range) value = std::array{step % 3 + 1, 0, value + 1}.at(action);
    map.merge_at(begin);
    ASSERT_EQ(cells_of(map), array);
    const std::size_t probe = random.below(array.size());
    ASSERT_EQ(map.find(probe) != nullptr ? *map.find(probe) : 0, array[probe]);
  }
}

TEST(RangeMapTest, AppendingShowsWhatItOverwrites) {
  Random random(7);
  RangeMap<int> map;
  Cells array{};
  std::size_t end = 0;
  for (int step = 1; step < 3000; ++step) {
    const std::size_t begin = end < array.size() && random.below(6) != 0 ? end : random.below(array.size());
    end = std::min(array.size(), begin + 1 + random.below(5));
    const int value = random.below(8) == 0 ? 0 : step / 7 % 3 + 1;
    const Cells before = cells_of(map, begin, end);
    Cells overwritten{};
    value == 0 ? map.erase(begin, end) : map.append(begin, end, value, copying_to(overwritten));
    std::fill(array.begin() + begin, array.begin() + end, value);
    ASSERT_EQ(overwritten, value == 0 ? Cells{} : before);
    ASSERT_EQ(cells_of(map), array);
  }
}

TEST(RangeMapTest, WordsAppendedWithOneValueAreOneRange) {
  RangeMap<int> map;
  Cells overwritten{};
  for (std::size_t word = 8; word < 40; word += 4) map.append(word, word + 4, 5, copying_to(overwritten));
  map.assign(40, 44, 5);
  EXPECT_EQ(map.size(), 2);
  EXPECT_NE(map.find_covering(9, 40), nullptr);
  EXPECT_EQ(map.find_covering(9, 41), nullptr);
  EXPECT_EQ(map.find_covering(7, 12), nullptr);
}

}  // namespace
}  // namespace attnsim
