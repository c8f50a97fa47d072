// What an init or a set_state call leaves behind for the calls after it.
#include <gmock/gmock.h>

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
