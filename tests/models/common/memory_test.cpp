// Sparse memory against a naive model of itself.
#include "models/common/memory/memory.h"

#include <gtest/gtest.h>

#include <functional>

#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

constexpr int kMemorySteps = 3000;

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
  for (int step = 0; step < kMemorySteps; ++step) {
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
  for (int step = 0; step < kMemorySteps; ++step) {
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
  EXPECT_GT(views, kMemorySteps / 10);
}

/// Owes one word to a memory.
class OwedWord final : public Backlog {
 public:
  static constexpr std::uint64_t kAddress = 10000;

  explicit OwedWord(Memory& memory) : memory_(memory) { memory.claims.add(kAddress, 4, *this); }
  void catch_up() override {
    memory_.claims.clear();
    memory_.store(kAddress, 4, {42});
    is_paid = true;
  }

  bool is_paid = false;

 private:
  Memory& memory_;
};

TEST(MemoryTest, EveryAccessToClaimedBytesComesAfterTheBacklog) {
  const Counting counting;
  Payload payload;
  using Touch = std::function<void(Memory&, std::uint64_t)>;
  const std::vector<std::pair<Touch, std::uint32_t>> touches = {
      {[](Memory& memory, std::uint64_t at) { memory.load(at); }, 42},
      {[](Memory& memory, std::uint64_t at) { memory.view_if_defined(at, 4); }, 42},
      {[](Memory& memory, std::uint64_t at) { memory.first_undefined(at, 4); }, 42},
      {[&](Memory& memory, std::uint64_t at) { memory.copy_out(at, 4, payload); }, 42},
      {[](Memory& memory, std::uint64_t at) { memory.store(at, 4, {7}); }, 7},
      {[](Memory& memory, std::uint64_t at) { memory.copy_in(at, Payload::of_words(std::array{8U})); }, 8},
      {[&](Memory& memory, std::uint64_t at) { memory.refer(at, 4, &counting, 0); }, 0x03020100}};
  for (const auto& [touch, left] : touches) {
    Memory memory;
    OwedWord owed(memory);
    touch(memory, 2 * OwedWord::kAddress);
    EXPECT_FALSE(owed.is_paid);
    touch(memory, OwedWord::kAddress);
    EXPECT_TRUE(owed.is_paid);
    EXPECT_EQ(memory.load(OwedWord::kAddress).value, left);
  }
}

TEST(MemoryTest, AClaimMayBeOfAnyLength) {
  constexpr std::uint64_t kVast = std::uint64_t{1} << 60;
  Memory memory;
  OwedWord owed(memory);
  EXPECT_TRUE(memory.claims.touch(2 * OwedWord::kAddress, kVast));
  memory.claims.add(2 * OwedWord::kAddress, kVast, owed);
  for (std::uint64_t address = kVast / 2; address < kVast / 2 + (4 << 20); address += 1024)
    ASSERT_TRUE(memory.claims.touch(address, 1));
}

TEST(MemoryTest, AReferenceThatABacklogMayChangeIsNoSlice) {
  const Counting counting;
  Memory memory;
  memory.refer(OwedWord::kAddress - 8, 64, &counting, 100);
  EXPECT_EQ(memory.slice_at(OwedWord::kAddress, 16).offset, 108);
  EXPECT_EQ(memory.slice_at(OwedWord::kAddress, 64).content, nullptr);
  const OwedWord owed(memory);
  EXPECT_EQ(memory.slice_at(OwedWord::kAddress, 16).content, nullptr);
}

}  // namespace
}  // namespace attnsim
