// Tile arithmetic is put off and done in batches. No kernel may be able to tell.
#include <gtest/gtest.h>

#include "models/tensix/compute/readiness.h"
#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

std::string copy_tiles(const std::string& work = "") {
  return "init_sfpu(0, 16);\nfor (int t = 0; t < 8; ++t) {\ncb_wait_front(0, 1); tile_regs_acquire(); copy_tile(0, 0, "
         "0);\n" +
         work + "\npack_one(16); cb_pop_front(0, 1);\n}";
}

TEST(DatapathTest, APageIsUnpackedBeforeItIsFilledAgainAndPackedBeforeItIsRead) {
  // The output has room for all eight, and is read only after the input's two pages have been overwritten.
  const Rig rig = {.reader = R"(for (uint32_t t = 0; t < 8; ++t) {
      cb_reserve_back(0, 1); load_tile(t, get_write_ptr(0));
      if (t % 4 != 3) *word_at(get_write_ptr(0)) = 0x3F803F80 + t;
      cb_push_back(0, 1); })",
                   .writer = R"(cb_wait_front(16, 8);
      for (uint32_t t = 0; t < 8; ++t) ASSERT((*word_at(get_read_ptr(16) + 2048 * t) == 0x3F803F80 + t) == (t % 4 != 3));
      cb_pop_front(16, 8);)",
                   .compute = copy_tiles(),
                   .overrides = {"program.circular_buffers.2.pages=8"}};
  const nlohmann::json result = rig.run().json();
  EXPECT_EQ(result["status"], "ok") << result["findings"];
}

TEST(DatapathTest, MoreWorkThanOneBatchHoldsIsAllDoneInOrder) {
  const Rig rig = {
      .reader = feed_tiles(),
      .writer = drain_tiles(16),
      .compute = copy_tiles("binop_with_scalar_tile_init();\n"
                            "for (int i = 0; i < 1000; ++i) mul_unary_tile(0, i % 2 ? 0x3F000000 : 0x40000000);"),
      .overrides = {kExpectCopy}};
  const nlohmann::json result = rig.run().json();
  EXPECT_EQ(result["status"], "ok") << result["findings"] << result["check"];
}

TEST(DatapathTest, TheFirstNanIsTheEarliestWhicheverCoreIsComputedFirst) {
  // Nothing reads what core 1,0 computes, so its batch lasts until the run ends.
  const std::string make_nan = "recip_tile_init(); recip_tile(0); mul_unary_tile(0, 0);";
  const Rig rig = {.reader = "if (get_absolute_logical_x() == 0) dawdle();\n" + feed_tiles(),
                   .writer = drain_tiles(16),
                   .compute = copy_tiles("mul_unary_tile(0, 0);" + make_nan),
                   .overrides = {kExpectCopy, "program.kernels.0.cores=0,0-1,0", "program.kernels.2.cores=0,0-1,0",
                                 "program.circular_buffers.2.pages=8"}};
  const nlohmann::json first = rig.run().json()["findings"].at(0);
  EXPECT_EQ(first["kind"], "nan") << first;
  EXPECT_EQ(first["core"], "1,0");
}

TEST(DatapathTest, PackingASlotThatNothingWroteIsNotedOnlyIfAnOutputIsWrong) {
  Rig rig = {.reader = feed_tiles(), .writer = drain_tiles(16), .compute = R"(init_sfpu(0, 16);
      for (int t = 0; t < 8; ++t) {
        cb_wait_front(0, 1); tile_regs_acquire(); copy_tile(0, 0, 1);
        pack_one(16);  // fault
        cb_pop_front(0, 1);
      })"};
  EXPECT_EQ(rig.run().json()["findings"], nlohmann::json::array());
  rig.overrides = {kExpectCopy};
  const nlohmann::json result = rig.run().json();
  EXPECT_EQ(result["status"], "mismatch");
  ASSERT_EQ(result["findings"].size(), 1);
  EXPECT_EQ(result["findings"][0]["severity"], "note");
  EXPECT_EQ(result["findings"][0]["source"], rig.marked_lines().at(0));
}

TEST(ReadinessTest, TwoBanksGoRoundInOrder) {
  using enum tensix::Need;
  tensix::Readiness readiness;
  EXPECT_EQ(readiness.of({kFullSrcA}), kNever);
  readiness.hand_on(kFreeSrcA, 10);
  readiness.hand_on(kFreeSrcA, 20);
  EXPECT_EQ(readiness.of({kFreeSrcA}), kNever);
  EXPECT_EQ(readiness.of({kFullSrcA}), 10);
  EXPECT_EQ(readiness.of({kFullSrcA, kFullSrcB}), kNever);
  readiness.hand_on(kFullSrcA, 30);
  EXPECT_EQ(readiness.of({kFullSrcA}), 20);
  EXPECT_EQ(readiness.of({kFreeSrcA, kFreeSrcB}), 30);
}

}  // namespace
}  // namespace attnsim::test
