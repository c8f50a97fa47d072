// An SM's copy, tensor and barrier units, driven as any front end would drive them.
#include <gtest/gtest.h>

#include <numeric>

#include "models/gpu/sm/sm.h"
#include "sim/scenario/chips.h"

namespace attnsim::gpu {
namespace {

class SmUnitsTest : public testing::Test, public L2Port, public Waiter {
 protected:
  static constexpr double kReadCycles = 500;
  static constexpr std::uint32_t kCopyStrand = 0;
  static constexpr std::uint32_t kBarrierStrand = 1;

  SmUnitsTest() {
    std::iota(source_.begin(), source_.end(), 0);
    world_.memory.write({0, 0}, source_);
    shared_->fill(0xFF);
  }

  static ChipSpec round_numbers() {
    Inputs inputs;
    ChipSpec spec = ChipSpec::from(load_chip("h100", inputs));
    spec.sm.copy_latency = 20;
    spec.sm.wgmma_flops_per_cycle = 4096;
    spec.sm.shared_bytes_per_cycle = 128;
    spec.sm.wgmma_shared_latency = 60;
    spec.sm.wgmma_register_latency = 40;
    spec.sm.wgmma_queue = 2;
    return spec;
  }

  void transport(MemoryRequest& request) override { request.done = static_cast<double>(request.now) + read_cycles_; }
  void wake(const Knowledge* released) override {
    woken_at_ = world_.now();
    known_.learn(*released);
  }

  std::shared_ptr<PhaseBarrier> barrier(std::uint32_t threads, bool named = false) {
    return std::make_shared<PhaseBarrier>(world_, PhaseBarrier::Setup{0, named, threads, kBarrierStrand}, known_);
  }
  /// Two rows of 16 bytes, 64 apart, into a target of three rows.
  Copy two_rows(Rest rest) { return {{}, {{0, 16}, 2, 16, 64}, {0, 3, 16, 32}, rest, {shared_, shared_->data()}}; }

  ChipSpec spec_ = round_numbers();
  Program program_ = {.buffers = {{"in", 256}}, .launches = {{.name = "k", .barriers = {{"b"}}}}};
  RunOptions options_;
  World world_{spec_, program_, options_};
  Sm sm_{world_, 0, *this};
  Knowledge known_{{}, 2};
  CommitGroups work_{kCopyStrand};
  std::array<std::uint8_t, 256> source_{};
  std::shared_ptr<std::array<std::uint8_t, 96>> shared_ = std::make_shared<std::array<std::uint8_t, 96>>();
  double read_cycles_ = kReadCycles;
  Cycle woken_at_ = kNever;
};

TEST_F(SmUnitsTest, TmaMovesItsBytesAndCompletesThePhaseWhenTheyLand) {
  const auto full = barrier(1);
  full->expect(48, {});
  full->arrive(1, known_, {});
  sm_.copies.tma(two_rows(Rest::kZero), 1, full, known_);
  ASSERT_FALSE(full->try_wait(0, known_, {}));
  full->wake_at_phase_end(*this);
  world_.queue.run_through(519);
  EXPECT_EQ(shared_->at(0), 0xFF);
  world_.queue.run_through();
  EXPECT_EQ(woken_at_, 520);
  EXPECT_EQ((std::array{shared_->at(0), shared_->at(16), shared_->at(47), shared_->at(64)}),
            (std::array<std::uint8_t, 4>{16, 0xFF, 95, 0}));
  EXPECT_TRUE(known_.covers({kBarrierStrand, 1}));
  EXPECT_FALSE(world_.findings.has_error());
}

TEST_F(SmUnitsTest, CpAsyncLandsInOrderAndItsArrivalTellsOfIt) {
  const auto full = barrier(32);
  sm_.copies.cp_async(two_rows(Rest::kKeep), work_, known_);
  read_cycles_ = 100;
  sm_.copies.cp_async(two_rows(Rest::kKeep), work_, known_);
  sm_.copies.arrive_after(work_, full, 32, known_, {});
  full->wake_at_phase_end(*this);
  EXPECT_FALSE(known_.covers({kCopyStrand, 1}));
  world_.queue.run_through();
  EXPECT_EQ(woken_at_, 520);
  EXPECT_TRUE(known_.covers({kCopyStrand, 2}));
  EXPECT_EQ(shared_->at(64), 0xFF);
}

TEST_F(SmUnitsTest, AWaitRetiresAllButThePendingGroups) {
  for (const double done : {10, 20, 30}) {
    work_.add(done);
    work_.commit();
  }
  EXPECT_EQ(work_.retire(3).done, 0);
  EXPECT_EQ(work_.retire(1).done, 20);
  EXPECT_EQ(work_.retire(0).over.count, 3);
}

TEST_F(SmUnitsTest, WgmmaIsBoundByItsFlopsOrItsOperandsAndQueuesBehindTheLast) {
  // Four instructions of 64 x 256 x 16, at 128 cycles each.
  const TensorUnit::Timing wide = sm_.tensor.wgmma({64, 256, 64, false}, work_);
  EXPECT_EQ(wide.end, 512);
  EXPECT_EQ(wide.issuer_free_at, 256);
  EXPECT_EQ(wide.shared_share, 0.5);
  EXPECT_EQ(work_.latest().done, 552);
  // Its flops take 4 cycles, but its 72 rows of 32 bytes take 18.
  EXPECT_EQ(sm_.tensor.wgmma({64, 8, 16, true}, work_).end, 530);
  EXPECT_EQ(work_.latest().done, 590);
  // The same four instructions go twice as deep in 8-bit operands.
  EXPECT_EQ(sm_.tensor.wgmma({64, 256, 128, false, 1}, work_).busy, 512);
}

TEST_F(SmUnitsTest, ABarrierPassesByParityOnceAllHaveArrivedOrExited) {
  const auto all = barrier(96, true);
  EXPECT_TRUE(all->try_wait(1, known_, {}));
  all->arrive(32, known_, {});
  all->arrive(32, known_, {});
  EXPECT_FALSE(all->try_wait(0, known_, {}));
  all->excuse(32);
  EXPECT_TRUE(all->try_wait(0, known_, {}));
  EXPECT_FALSE(all->try_wait(1, known_, {}));
}

TEST_F(SmUnitsTest, AnMbarrierWantsEachPhaseWaitedForBeforeTheNextArrival) {
  const auto full = barrier(1);
  full->arrive(1, known_, {});
  full->try_wait(0, known_, {});
  full->arrive(1, known_, {});
  EXPECT_FALSE(world_.findings.has_error());
  full->arrive(1, known_, {});
  EXPECT_EQ(world_.findings.sorted().at(0).kind, FindingKind::kMbarrier);
}

}  // namespace
}  // namespace attnsim::gpu
