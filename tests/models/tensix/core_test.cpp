// One core: what instructions and tile operations compute, and exactly what they cost.
#include <gmock/gmock.h>

#include "base/files/npy.h"
#include "models/common/numbers/normal.h"
#include "models/tensix/core/calls/buffer_calls.h"
#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

int zone_cycles(const Rig& rig) {
  const nlohmann::json zone = rig.run().json()["zones"].at(0);
  return zone["end"].get<int>() - zone["start"].get<int>();
}

/// What one more repetition of the instructions costs. t0 points into L1, and t1 holds a full-width number.
int cost_of(const std::string& instructions, const std::string& chip) {
  const auto repeated = [&](int times) {
    const std::string assembly =
        "mv t0, %0; li t1, -1; .rept " + std::to_string(times) + ";" + instructions + "; .endr";
    return zone_cycles({.reader = R"(load_tile(0, get_write_ptr(0)); DeviceZoneScopedN("z"); asm volatile(")" +
                                  assembly + R"(" : : "r"(get_write_ptr(0)) : "t0", "t1", "t2", "t3", "memory");)",
                        .overrides = {"chip=" + chip}});
  };
  return (repeated(20) - repeated(10)) / 10;
}

TEST(ProcessorTest, InstructionsCostWhatBlackholeDocuments) {
  EXPECT_EQ(cost_of("add t2, t2, t1", "blackhole"), 1);
  EXPECT_EQ(cost_of("mul t2, t1, t1", "blackhole"), 1);
  EXPECT_EQ(cost_of("mul t2, t2, t1", "blackhole"), 2);
  EXPECT_EQ(cost_of("divu t2, t1, t0", "blackhole"), 33);
  EXPECT_EQ(cost_of("divu t2, zero, t0", "blackhole"), 6);
  EXPECT_EQ(cost_of("beqz zero, 1f; 1:", "blackhole"), 5);
  EXPECT_EQ(cost_of("lw t2, -4(sp); add t3, t2, t2", "blackhole"), 2 + 1);
  EXPECT_EQ(cost_of("lw t2, 0(t0); add t3, t2, t2", "blackhole"), 2 + 1);
  EXPECT_EQ(cost_of("fence; lw t2, 0(t0); add t3, t2, t2", "blackhole"), 1 + 8 + 1);
  EXPECT_EQ(cost_of("sw t1, 0(t0); sw t1, 4(t0); sw t1, 8(t0); sw t1, 12(t0)", "blackhole"), 4);
  EXPECT_EQ(cost_of("sw t1, 4(t0)", "blackhole"), 5);
}

TEST(ProcessorTest, InstructionsCostWhatWormholeDocuments) {
  EXPECT_EQ(cost_of("mul t2, t1, t1", "wormhole"), 2);
  EXPECT_EQ(cost_of("beqz zero, 1f; 1:", "wormhole"), 3);
  EXPECT_EQ(cost_of("lw t2, 0(t0); add t3, t2, t2", "wormhole"), 8 + 1);
  EXPECT_EQ(cost_of("sw t1, 0(t0); sw t1, 4(t0); sw t1, 8(t0); sw t1, 12(t0)", "wormhole"), 20);
}

TEST(ProcessorTest, ArithmeticFollowsTheRiscVSpecification) {
  const Rig rig = {.reader = R"cpp(
#define show(op, a, b)                                         \
                       {                                                            \
                         int32_t r;                                                 \
                         asm volatile(op " %0, %1, %2" : "=r"(r) : "r"(a), "r"(b)); \
                         DPRINT << r << " ";                                        \
                       }
                     show("div", 7, 0) show("rem", 7, 0) show("div", INT32_MIN, -1) show("rem", INT32_MIN, -1)
                         show("rem", -7, 2) show("mulh", -2, 3) show("mulhu", -2, 3) show("mulhsu", -2, -1)
                             show("sra", -64, 35) show("srl", -1, 28)
                                 show("sltu", 1, -1) static volatile int8_t small = -5;
                     volatile float third = 1;
                     third = third / 3;
                     DPRINT << static_cast<int>(small) << " " << third << " " << HEX() << 255U << ENDL();)cpp"};
  EXPECT_THAT(rig.run().err, HasSubstr("] -1 7 -2147483648 0 -1 -1 2 -2 -8 15 1 -5 0.333333 ff"));
}

TEST(ProcessorTest, ARawTensixInstructionIsNotModelled) {
  const CliResult run = Rig{.reader = R"(asm volatile(".word 0x12345678");)"}.run();
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("reader.cpp:"));
}

TEST(CircularBufferTest, OnlyATriscWrapsWhenItStepsOverTheLimit) {
  constexpr attnsim_cb_record kRecord = {.fifo_size = 50, .fifo_limit = 150, .fifo_page_size = 10};
  EXPECT_EQ(tensix::advanced(kRecord, 140, 1, false), 100);
  EXPECT_EQ(tensix::advanced(kRecord, 140, 2, false), 160);
  EXPECT_EQ(tensix::advanced(kRecord, 160, 5, false), 210);
  EXPECT_EQ(tensix::advanced(kRecord, 140, 2, true), 110);
}

TEST(CircularBufferTest, AnOverdrawnBufferLooksFull) {
  const nlohmann::json result = Rig{.reader = "cb_pop_front(0, 1); cb_wait_front(0, 65535);"}.run().json();
  EXPECT_EQ(result["status"], "fault");
  EXPECT_EQ(result["blocked"].size(), 0);
}

TEST(CoprocessorTest, ATileProductTakesSixteenCyclesForEachPhase) {
  for (const auto& [fidelity, cycles] : {std::pair("LoFi", 16), {"HiFi2", 32}, {"HiFi3", 48}, {"HiFi4", 64}}) {
    const Rig rig = {.compute =
                         "mm_init(0, 1, 16); acquire_dst(); for (int i = 0; i < 100; ++i) matmul_tiles(0, 1, 0, 0, 0); "
                         "release_dst();",
                     .overrides = {std::string("program.kernels.0.fidelity=") + fidelity}};
    EXPECT_EQ(rig.run().json()["math"]["matrix_cycles"], 100 * cycles);
  }
}

/// Runs `body` on the first two tiles of a random 64x32 matrix, and compares Dst slot 0 with `expected`.
void expect_tile(const std::string& body, const std::function<float(const Tile&, const Tile&, int, int)>& expected) {
  std::array<Tile, 2> tiles;
  Array input = {{64, 32}, {}};
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    fill_normal(i, 0, tiles.at(i).values);
    input.values.insert(input.values.end(), tiles.at(i).values.begin(), tiles.at(i).values.end());
  }
  Array output = {{32, 32}, {}};
  for (int i = 0; i < 1024; ++i) output.values.push_back(expected(tiles[0], tiles[1], i / 32, i % 32));
  const TempDir folder;
  const Rig rig = {.reader =
                       "cb_reserve_back(0, 2); load_tile(0, get_write_ptr(0)); load_tile(1, get_write_ptr(0) + 2048); "
                       "cb_push_back(0, 2);",
                   .writer = "cb_wait_front(16, 1); store_tile(0, get_read_ptr(16));",
                   .compute = "init_sfpu(0, 16); cb_wait_front(0, 2);" + body,
                   .overrides = {"program.buffers.src={pages: 2, init: " + folder.write("in.npy", to_npy(input)) + "}",
                                 "program.buffers.dst={pages: 1, tolerance: 0.006, expect: " +
                                     folder.write("out.npy", to_npy(output)) + "}"}};
  const nlohmann::json result = rig.run().json();
  EXPECT_EQ(result["status"], "ok") << body << result["check"] << result["findings"];
}

TEST(CoprocessorTest, InitCallsCarryTheTransposeTheScaleAndAccumulation) {
  expect_tile("mm_init_short(0, 0, true); tile_regs_acquire(); matmul_tiles(0, 0, 0, 1, 0); pack_one(16);",
              [](const Tile& a, const Tile& b, int row, int column) {
                float sum = 0;
                for (int k = 0; k < 32; ++k) sum += a.at(row, k) * b.at(column, k);
                return sum;
              });
  expect_tile(
      "exp_tile_init<true, true, 0x3F000000>(); tile_regs_acquire(); copy_tile(0, 0, 0); exp_tile<true, true>(0); "
      "pack_one(16);",
      [](const Tile& a, const Tile& /*b*/, int row, int column) { return std::exp(a.at(row, column) / 2); });
  expect_tile(
      "tile_regs_acquire(); copy_tile(0, 0, 0); add_tiles_init(0, 0, true); add_tiles(0, 0, 0, 1, 0); pack_one(16);",
      [](const Tile& a, const Tile& b, int row, int column) { return 2 * a.at(row, column) + b.at(row, column); });
}

TEST(CoprocessorTest, BroadcastsAndVectorModesTouchTheRightValues) {
  expect_tile(
      "sub_bcast_cols_init_short(0, 0); tile_regs_acquire(); sub_tiles_bcast_cols(0, 0, 0, 1, 0); pack_one(16);",
      [](const Tile& a, const Tile& b, int row, int column) { return a.at(row, column) - b.at(row, 0); });
  expect_tile(
      "tile_regs_acquire(); copy_tile(0, 0, 0); copy_tile(0, 1, 1); max_tile_init(); max_tile(0, 1, VectorMode::C); "
      "pack_one(16);",
      [](const Tile& a, const Tile& b, int row, int column) {
        return std::max(a.at(row, column), (column < 16 ? b : a).at(row, column));
      });
}

TEST(CoprocessorTest, UntilizeLaysRowsEndToEndAndTilizeUndoesIt) {
  const std::string untilize =
      "untilize_init(0); cb_reserve_back(24, 2); untilize_block(0, 2, 24); cb_push_back(24, 2); untilize_uninit(0); "
      "cb_wait_front(24, 2);";
  expect_tile(untilize + "copy_tile_to_dst_init_short(24); tile_regs_acquire(); copy_tile(24, 0, 0); pack_one(16);",
              [](const Tile& a, const Tile& b, int row, int column) {
                const std::uint32_t index = stored_index(row, column);
                return (index % 64 < 32 ? a : b).at(index / 64, index % 32);
              });
  expect_tile(
      untilize + "tilize_init(24, 2, 16); cb_reserve_back(16, 2); tilize_block(24, 2, 16); cb_push_back(16, 2);",
      [](const Tile& a, const Tile& /*b*/, int row, int column) { return a.at(row, column); });
}

TEST(CoprocessorTest, HalfTilesPassThroughWhole) {
  const Rig rig = {
      .reader =
          "for (int t = 0; t < 8; ++t) { cb_reserve_back(0, 2); load_tile(t, get_write_ptr(0)); cb_push_back(0, 2); }",
      .writer =
          "for (int t = 0; t < 8; ++t) { cb_wait_front(16, 2); store_tile(t, get_read_ptr(16)); cb_pop_front(16, 2); }",
      .compute = R"(static_assert(get_tile_size(0) == 1024); init_sfpu(0, 16);
                     for (int t = 0; t < 16; ++t) { cb_wait_front(0, 1); tile_regs_acquire(); copy_tile(0, 0, 0); pack_one(16); cb_pop_front(0, 1); })",
      .overrides = {kExpectCopy, "program.circular_buffers.0.tile=16x32", "program.circular_buffers.2.tile=16x32"}};
  EXPECT_EQ(rig.run().json()["check"]["rel_error"], 0);
}

TEST(TimingOnlyTest, AScalarLoadFetchesItsBytesButNotSkippedArithmetic) {
  const Rig fetches = {.reader =
                           "load_tile(3, get_write_ptr(0)); for (uint32_t n = *word_at(get_write_ptr(0) + 40) % 999; n "
                           "> 0; --n) asm volatile(\"nop\");"};
  EXPECT_EQ(fetches.run({"--json", "--timing-only"}).json()["cycles"], fetches.run().json()["cycles"]);
  const Rig computes = {.writer = "cb_wait_front(16, 1); if (*word_at(get_read_ptr(16)) != 0) dawdle();",
                        .compute = "init_sfpu(0, 16); tile_regs_acquire(); pack_one(16);"};
  EXPECT_EQ(computes.run().status, 0);
  EXPECT_EQ(computes.run({"--timing-only"}).status, 3);
}

}  // namespace
}  // namespace attnsim::test
