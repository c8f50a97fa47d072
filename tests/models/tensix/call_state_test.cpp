// What an init or a set_state call leaves behind for the calls after it.
#include <gmock/gmock.h>

#include "base/files/files.h"
#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Core 0,0 sends two tiles to buffer 0 of core 1,0, which writes them out.
json sent_with_state(const std::string& sends) {
  return Rig{
      .reader = "const uint32_t at = get_write_ptr(0); load_tile(0, at); load_tile(1, at + 2048);" + sends +
                "noc_async_write_barrier(); signal(1, 1);",
      .second =
          "noc_semaphore_wait(sem(1), 1); for (int t = 0; t < 2; ++t) store_tile(t, get_write_ptr(0) + 2048 * t);",
      .overrides = {kExpectCopy, "program.buffers.src.pages=2", "program.buffers.dst.pages=2"}}
      .run()
      .json();
}

TEST(CallStateTest, AWritesStateOutlastsASemaphoresWriteButNoOther) {
  const auto status = [](const std::string& between) {
    return sent_with_state(
        "noc_async_write_one_packet_set_state(on_core(1, at), 2048); const uint32_t flag = get_semaphore(0);"
        "noc_async_write_one_packet_with_state(at, at);" +
        between + "noc_async_write_one_packet_with_state(at + 2048, at + 2048);")["status"];
  };
  EXPECT_EQ(status("noc_semaphore_set_remote(flag, on_core(2, flag));"), "ok");
  EXPECT_EQ(status("noc_semaphore_set_multicast(flag, on_cores(1, 2, flag), 2);"), "ok");
  EXPECT_EQ(status("noc_async_write(flag, on_core(2, flag), 4);"), "fault");
}

TEST(CallStateTest, TheNocObjectsStatefulWriteTakesItsOwnLength) {
  const json result = sent_with_state(R"(experimental::Noc noc; experimental::UnicastEndpoint end;
    const uint32_t x = node_x(1), y = get_arg_val<uint32_t>(2);
    noc.set_async_write_state(end, 1024, {.noc_x = x, .noc_y = y, .addr = at});
    noc.async_write_with_state(end, end, 4096, {.addr = at}, {.noc_x = x, .noc_y = y, .addr = at});)");
  EXPECT_EQ(result["status"], "ok");
}

/// Sends each tile through Dst twice, so that a transposition undoes itself.
json twice_through_dst(const std::string& first, const std::string& second) {
  return Rig{.reader = feed_tiles(),
             .writer = drain_tiles(16),
             .compute = "init_sfpu(0, 16); for (int t = 0; t < 8; ++t) { cb_wait_front(0, 1); tile_regs_acquire();" +
                        first +
                        "(0, 0, 0); pack_one(24); cb_pop_front(0, 1); cb_wait_front(24, 1); tile_regs_acquire();" +
                        second + "(24, 0, 0); pack_one(16); cb_pop_front(24, 1); }",
             .overrides = {kExpectCopy}}
      .run()
      .json();
}

/// The cycles and output bytes of one operation on a bf16 tile and a bfp8 one, whose formats must not be mixed up.
std::pair<json, std::string> outcome_of(const std::string& init, const std::string& operation) {
  const TempDir folder;
  const json result =
      Rig{.reader = R"(cb_reserve_back(0, 1); load_tile(0, get_write_ptr(0)); cb_push_back(0, 1); cb_reserve_back(1, 1);
            noc_async_read(dst.get_noc_addr(0), get_write_ptr(1), 1088); noc_async_read_barrier(); cb_push_back(1, 1);)",
          .writer = "cb_wait_front(16, 1); store_tile(0, get_read_ptr(16)); cb_pop_front(16, 1);",
          .compute = init + "; cb_wait_front(0, 1); cb_wait_front(1, 1); tile_regs_acquire();" + operation +
                     "; pack_one(16); cb_pop_front(0, 1); cb_pop_front(1, 1);",
          .overrides = {"program.circular_buffers.1.format=bfp8_b", "program.buffers.dst.pages=1",
                        "program.buffers.right={pages: 1, format: bfp8_b, init: random}",
                        "program.kernels.0.runtime_args.1=$right", "program.buffers.src.pages=1", kExpectCopy,
                        "program.buffers.dst.tolerance=100"}}
          .run({"--json", "--output", folder.path("out.npy")})
          .json();
  EXPECT_EQ(result["findings"].dump(2), "[]") << init;
  return {result["cycles"], read_file(folder.path("out.npy"))};
}

TEST(CallStateTest, AnInitsLaterNameDoesWhatItsEarlierOneDid) {
  const std::string start = "compute_kernel_hw_startup(0, 1, 16);";
  const std::string reversed = "compute_kernel_hw_startup<SrcOrder::Reverse>(0, 1, 16);";
  const std::vector<std::array<std::string, 3>> cases = {
      {"mm_init(0, 1, 16, 1)", reversed + "matmul_init(0, 1, 1)", "matmul_tiles(0, 1, 0, 0, 0)"},
      {"mm_block_init(0, 1, 16)", reversed + "matmul_block_init(0, 1)", "matmul_block(0, 1, 0, 0, 0, 0, 1, 1, 1)"},
      {"init_sfpu(0, 16)", "compute_kernel_hw_startup(0, 16); copy_init(0)", "copy_tile(0, 0, 0)"},
      {"transpose_wh_init(0, 16)", "compute_kernel_hw_startup(0, 16); transpose_init(0)", "transpose_tile(0, 0, 0)"},
      {"transpose_wh_init(0, 16)", "compute_kernel_hw_startup(0, 16); copy_init(0, 1, 1)", "transpose_tile(0, 0, 0)"},
      {start + "sub_tiles_init(0, 1)", start + "sub_init(0, 1)", "sub_tiles(0, 1, 0, 0, 0)"},
      {"init_bcast<ELWMUL, COL>(0, 1)", start + "mul_bcast_cols_init(0, 1)", "mul_tiles_bcast_cols(0, 1, 0, 0, 0)"}};
  for (const auto& [earlier, later, operation] : cases)
    EXPECT_TRUE(outcome_of(earlier, operation) == outcome_of(later, operation)) << later;
}

TEST(CallStateTest, ACopyCanTransposeWithinFacesAlone) {
  const std::string within = "copy_init(0, 0, 1); copy_tile";
  EXPECT_EQ(twice_through_dst(within, within)["status"], "ok");
  EXPECT_EQ(twice_through_dst(within, "copy_init(0); copy_tile")["status"], "mismatch");
  EXPECT_EQ(twice_through_dst(within, "copy_init(0, 1, 1); copy_tile")["status"], "mismatch");
}

TEST(CallStateTest, ATranspositionAndACopyEachNeedTheirOwnInit) {
  const std::string transposes = "transpose_wh_init_short(0); transpose_wh_tile";
  EXPECT_EQ(twice_through_dst(transposes, transposes)["status"], "ok");
  EXPECT_THAT(twice_through_dst("transpose_wh_tile", "copy_tile")["findings"].at(0)["message"],
              HasSubstr("runs transpose_wh_tile, but the engines are set up for copy_tile"));
  EXPECT_EQ(twice_through_dst(transposes, "copy_tile")["findings"].at(0)["kind"], "compute_state");
}

TEST(CallStateTest, ACopysInitTransposesOnlyTheFaces) {
  const std::string swaps = "copy_tile_to_dst_init_short(0, 1); copy_tile";
  EXPECT_EQ(twice_through_dst(swaps, swaps)["status"], "ok");
  EXPECT_EQ(twice_through_dst(swaps, "copy_tile_init(0); copy_tile")["status"], "mismatch");
  EXPECT_EQ(twice_through_dst(swaps, "transpose_wh_init_short(0); transpose_wh_tile")["status"], "mismatch");
}

}  // namespace
}  // namespace attnsim::test
