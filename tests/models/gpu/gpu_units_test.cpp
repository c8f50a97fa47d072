// The GPU's units, without SystemC.
#include <gtest/gtest.h>

#include <numeric>

#include "models/common/numbers/math/bf16_product.h"
#include "models/common/numbers/math/row_math.h"
#include "models/common/numbers/normal.h"
#include "models/gpu/dispatch/placement.h"
#include "models/gpu/sm/banks.h"
#include "models/gpu/tile/pipes.h"
#include "sim/scenario/chips.h"

namespace attnsim::gpu {
namespace {

ChipSpec h100() {
  Inputs inputs;
  return ChipSpec::from(load_chip("h100", inputs));
}

class L2Test : public testing::Test {
 protected:
  L2Test() { spec_.l2.page_walk_cycles = 0; }

  void build() {
    channels_.assign(spec_.dram.channels, {});
    std::vector<HbmChannel*> pointers;
    for (HbmChannel& channel : channels_) pointers.push_back(&channel);
    l2_.emplace(spec_, std::uint64_t{1} << 32, pointers);
  }

  /// The cycles that it takes.
  double move(std::int64_t address, std::uint32_t bytes, Cycle now, bool is_write = false) {
    if (!l2_) build();
    MemoryRequest request = {.is_write = is_write,
                             .rows = {{0, address}, 1, bytes},
                             .now = now,
                             .port_cycles_per_byte = 1 / spec_.sm.read_bytes_per_cycle};
    l2_->transport(request);
    return request.done - static_cast<double>(now);
  }

  ChipSpec spec_ = h100();
  std::vector<HbmChannel> channels_;
  std::optional<L2Cache> l2_;
};

TEST_F(L2Test, AMissAndAHitTakeWhatTheCardDoes) {
  constexpr int kLoads = 1000;
  double misses = 0;
  for (std::int64_t i = 0; i < kLoads; ++i) misses += move(i * 4096, 4, i * 2000);
  EXPECT_NEAR(misses / kLoads, 685, 8);
  EXPECT_EQ(static_cast<int>(move(0, 4, 3'000'000)), 276);
  EXPECT_NEAR(move(1 << 30, 32768, 4'000'000) + spec_.sm.copy_latency, 1213, 120);
  EXPECT_NEAR(move(1 << 30, 32768, 5'000'000) + spec_.sm.copy_latency, 600, 15);
}

TEST_F(L2Test, ASecondReaderWaitsForTheFillAndSectorsComeInPairs) {
  const double first = move(0, 32, 0);
  EXPECT_NEAR(move(32, 32, 100), first - 100, 1);
  EXPECT_EQ(l2_->load().missed_sectors, 1);
  move(64, 32, 5000);
  EXPECT_EQ(l2_->load().missed_sectors, 2);
}

TEST_F(L2Test, AllSmsTogetherStreamAtTheMeasuredRate) {
  constexpr std::uint32_t kBytes = 1U << 16;
  constexpr std::int64_t kTiles = 4096;
  double end = 0;
  for (std::int64_t tile = 0; tile < kTiles; ++tile) end = std::max(end, move(tile * kBytes, kBytes, 0));
  EXPECT_NEAR(kTiles * kBytes / end * spec_.clock_mhz / 1000, 3130, 60);
}

TEST_F(L2Test, FortyOneMibFitAndFortyNineDoNot) {
  const auto missed_again = [&](std::uint32_t mib) {
    l2_.reset();
    move(0, mib << 20, 0);
    const std::uint64_t cold = l2_->load().missed_sectors;
    move(0, mib << 20, 1'000'000);
    return l2_->load().missed_sectors - cold;
  };
  EXPECT_EQ(missed_again(41), 0);
  EXPECT_GT(missed_again(49), 0);
}

TEST_F(L2Test, AWriteStaysUntilItIsEvicted) {
  move(0, 4096, 0, true);
  EXPECT_EQ(l2_->dirty_bytes(), 4096);
  move(1 << 20, 64 << 20, 1000);
  EXPECT_EQ(l2_->dirty_bytes(), 0);
}

TEST_F(L2Test, AStorePassesABacklogOfReadsButNotOfStores) {
  constexpr std::uint32_t kBytes = 1U << 16;
  for (int tile = 0; tile < 1000; ++tile) move(0, kBytes, 0);
  EXPECT_NEAR(move(0, 32, 0, true), spec_.l2.queue_cycles + spec_.l2.latency, 2);
  for (int tile = 0; tile < 1000; ++tile) move(0, kBytes, 0, true);
  EXPECT_GT(move(0, 32, 0, true), 1000 * kBytes / spec_.l2.write_bytes_per_cycle);
}

TEST_F(L2Test, InheritedLinesAreWrittenBackWhenTheyAreEvicted) {
  const std::uint64_t usable = spec_.l2.usable_bytes;
  build();
  l2_->inherit(3 * usable, usable);
  EXPECT_NEAR(l2_->dirty_bytes(), usable / 4.0, 1024);
  move(0, 64 << 20, 0);
  std::uint64_t written = 0;
  for (const ChannelLoad& channel : l2_->hbm().channels()) written += channel.write_bytes;
  EXPECT_EQ(written, l2_->inherited_dirty_bytes());
  EXPECT_EQ(l2_->dirty_bytes(), 0);
}

/// Of each `period` CTAs the first `busy` have work. Returns how many of those each SM gets.
std::vector<int> busy_ctas(const ChipSpec& chip, std::uint32_t ctas, std::uint32_t period, std::uint32_t busy) {
  Placement placement(chip, ctas, 4);
  std::vector<int> counts(chip.sms);
  for (std::uint32_t cta = 0; cta < ctas; ++cta) counts.at(placement.next_sm()) += cta % period < busy ? 1 : 0;
  return counts;
}

TEST(PlacementTest, TheFullestSmHasAsManyBusyCtasAsOnTheCard) {
  EXPECT_EQ(std::ranges::max(busy_ctas(h100(), 512, 16, 8)), 4);
  EXPECT_EQ(std::ranges::max(busy_ctas(h100(), 256, 16, 8)), 2);
  EXPECT_EQ(std::ranges::max(busy_ctas(h100(), 384, 16, 4)), 2);
  EXPECT_EQ(std::ranges::max(busy_ctas(h100(), 480, 12, 6)), 4);
}

TEST(PlacementTest, WholeRoundsFillEverySmAlike) {
  ChipSpec chip = h100();
  for (const std::uint32_t sms : {1, 3, 9, 132, 500}) {
    chip.sms = sms;
    EXPECT_EQ(busy_ctas(chip, 6 * sms, 1, 1), std::vector<int>(sms, 6)) << sms;
  }
}

TEST(BankTest, ConflictsComeFromTheAddresses) {
  const auto passes = [](std::uint32_t stride, std::uint32_t bytes) {
    std::vector<std::uint32_t> addresses(kGroupThreads);
    for (std::uint32_t thread = 0; thread < kGroupThreads; ++thread) addresses[thread] = thread * stride;
    return bank_wavefronts(addresses, bytes);
  };
  EXPECT_EQ(passes(4, 4), 1);
  EXPECT_EQ(passes(0, 4), 1);
  EXPECT_EQ(passes(8, 4), 2);
  EXPECT_EQ(passes(128, 4), 32);
  EXPECT_EQ(passes(132, 4), 1);
  EXPECT_EQ(passes(16, 16), 4);
}

TEST(PipesTest, BurstsShareAPipeButNotDifferentOnes) {
  struct End final : Wakeable {
    End() : Wakeable(calling<&End::run>) {}
    EventQueue* queue = nullptr;
    Cycle at = 0;
    void run() { at = queue->now(); }
  };
  const auto second_ends = [](Pipe first, Pipe second) {
    EventQueue queue;
    Pipes pipes(queue, 0, 0);
    std::array<End, 2> ends;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      PipeCycles use{};
      use.of(i == 0 ? first : second) = 800;
      ends[i].queue = &queue;
      pipes.start(800, use, ends[i]);
    }
    queue.run_through();
    return ends[1].at;
  };
  EXPECT_EQ(second_ends(Pipe::kSpecial, Pipe::kSpecial), 1600);
  EXPECT_EQ(second_ends(Pipe::kSpecial, Pipe::kFma), 800);
}

TEST(PipesTest, SixteenExponentialsComeOutEachCycle) {
  const ChipSpec spec = h100();
  Burst burst(spec.sm);
  burst.add({.special = 100});
  burst.stall(0);
  EXPECT_EQ(burst.cycles_alone(), 100 * kGroupThreads / 16);
}

TEST(OccupancyTest, TheScarcestResourceDecides) {
  const auto footprint = [](std::uint32_t registers, std::uint32_t shared_bytes) {
    Launch launch = {.registers = registers};
    launch.shared({"a", 1, shared_bytes});
    const Footprint result = footprint_of(launch, h100());
    return std::to_string(result.ctas_per_sm) + " " + std::string(result.limited_by);
  };
  EXPECT_EQ(footprint(129, 45056), "3 registers");
  EXPECT_EQ(footprint(168, 81920), "2 shared memory");
  EXPECT_EQ(footprint(16, 1024), "16 threads");
}

TEST(RowMathTest, ExponentialsAndLogarithmsAreAsGoodAsTheCards) {
  for (int step = -2000; step < 2000; ++step) {
    const float x = static_cast<float>(step) * 0.0613F;
    EXPECT_NEAR(exp2_of(x) / std::exp2(x), 1, 5e-7) << x;
    EXPECT_NEAR(log2_of(std::exp2(x)), x, 2e-5);
  }
  EXPECT_EQ(exp2_of(-INFINITY), 0);
  EXPECT_TRUE(std::isnan(exp2_of(NAN)));
}

TEST(Bf16ProductTest, BothLayoutsGiveThePlainProduct) {
  constexpr std::uint32_t kRows = 5;
  constexpr std::uint32_t kSide = 32;
  std::vector<float> left(kRows * kSide);
  std::vector<float> right(kSide * kSide);
  fill_normal(1, 0, left);
  fill_normal(2, 0, right);
  std::vector<std::uint8_t> bytes(2 * right.size());
  narrow_to_bf16(right, bytes.data());
  std::vector<float> straight(left.size());
  std::vector<float> transposed(left.size());
  add_product(left, {bytes.data(), 2 * kSide, kSide, kSide}, straight);
  add_product_with_transpose(left, {bytes.data(), 2 * kSide, kSide, kSide}, transposed);
  for (std::size_t i = 0; i < left.size(); ++i) {
    const float* row = &left[i / kSide * kSide];
    double sum = 0;
    for (std::size_t k = 0; k < kSide; ++k) sum += row[k] * right[k * kSide + i % kSide];
    EXPECT_NEAR(straight[i], sum, 1e-4);
    EXPECT_NEAR(transposed[i], std::inner_product(row, row + kSide, &right[i % kSide * kSide], 0.0), 1e-4);
  }
}

}  // namespace
}  // namespace attnsim::gpu
