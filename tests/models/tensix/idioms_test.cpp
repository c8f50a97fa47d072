// What shipping kernels do, and a strict checker would wrongly refuse. None of it may raise even a note.
#include <gtest/gtest.h>

#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

struct Idiom {
  std::string name;
  Rig rig;

  friend std::ostream& operator<<(std::ostream& out, const Idiom& idiom) { return out << idiom.name; }
};

Rig copying_through(const std::string& per_tile, const std::string& before = "", const std::string& reader_first = "") {
  return {.reader = reader_first + feed_tiles(),
          .writer = drain_tiles(16),
          .compute = "init_sfpu(0, 16);" + before + "for (int t = 0; t < 8; ++t) { cb_wait_front(0, 1);" + per_tile +
                     "cb_pop_front(0, 1); }",
          .overrides = {kExpectCopy}};
}

const std::string kCopyOut = "tile_regs_acquire(); copy_tile(0, 0, 0); pack_one(16);";
const std::string kZeroTile = R"(cb_reserve_back(1, 1);
  for (int part = 0; part < 4; ++part) noc_async_read(get_noc_addr(MEM_ZEROS_BASE), get_write_ptr(1) + part * MEM_ZEROS_SIZE, MEM_ZEROS_SIZE);
  noc_async_read_barrier(); cb_push_back(1, 1);)";

const std::vector<Idiom> kIdioms = {
    {"update_in_place_in_a_full_buffer", copying_through(R"(
      for (int i = 0; i < 2; ++i) { tile_regs_acquire(); copy_tile(0, 0, 0); negative_tile(0); pack_one(24); }
      cb_wait_front(24, 2);
      for (int i = 0; i < 2; ++i) { acquire_dst(); copy_tile(24, i, 0); negative_tile(0); pack_tile(0, 24); release_dst(); }
      cb_pop_front(24, 2); cb_reserve_back(24, 2); cb_push_back(24, 2);
      cb_wait_front(24, 2); tile_regs_acquire(); copy_tile(24, 1, 0); pack_one(16); cb_pop_front(24, 2);)")},
    {"compute_fills_and_drains_a_buffer", copying_through(R"(tile_regs_acquire(); copy_tile(0, 0, 0); pack_one(24);
      cb_wait_front(24, 1); tile_regs_acquire(); copy_tile(24, 0, 0); pack_one(16); cb_pop_front(24, 1);)")},
    {"wait_for_no_pages",
     copying_through("cb_wait_front(24, 0); cb_pop_front(24, 0); cb_reserve_back(24, 0); cb_push_back(24, 0);" +
                     kCopyOut)},
    {"constant_never_popped", copying_through("tile_regs_acquire(); add_tiles(0, 1, 0, 0, 0); pack_one(16);",
                                              "cb_wait_front(1, 1); add_tiles_init(0, 1);", kZeroTile)},
    {"second_processor_waits_and_reads",
     {.reader = kZeroTile + feed_tiles(),
      .writer = "cb_wait_front(1, 1); ASSERT(*word_at(get_read_ptr(1)) == 0);" + drain_tiles(0),
      .compute = "cb_wait_front(1, 1); ASSERT(read_tile_value(1, 0, 5) == 0);",
      .overrides = {kExpectCopy}}},
    {"scratch_guarded_by_a_semaphore",
     {.reader = R"(for (int t = 0; t < 8; ++t) {
        noc_semaphore_wait(sem(0), 1); noc_semaphore_set(sem(0), 0); store_tile(t, get_write_ptr(24)); signal(1, 1); })",
      .second = R"(for (int t = 0; t < 8; ++t) { load_tile(t, get_write_ptr(0));
        noc_async_write(get_write_ptr(0), on_core(0, get_write_ptr(24)), 2048); noc_semaphore_inc(on_core(0, get_semaphore(0)), 1);
        noc_semaphore_wait_min(sem(1), t + 1); }
        noc_async_full_barrier();)",
      .overrides = {kExpectCopy}}},
    {"write_through_the_read_pointer",
     {.reader = "cb_reserve_back(0, 1); load_tile(0, get_read_ptr(0)); cb_push_back(0, 1);",
      .writer = "cb_wait_front(0, 1); store_tile(0, get_read_ptr(0)); cb_pop_front(0, 1);"}},
    {"read_a_page_after_pushing_it",
     {.reader = R"(for (int t = 0; t < 8; ++t) { cb_reserve_back(0, 1); const uint32_t page = get_write_ptr(0);
        load_tile(t, page); cb_push_back(0, 1); *word_at(get_write_ptr(1)) = *word_at(page); })",
      .writer = drain_tiles(0),
      .overrides = {kExpectCopy}}},
    {"read_own_l1_over_the_noc",
     {.reader = R"(for (int t = 0; t < 8; ++t) { load_tile(t, get_write_ptr(24)); cb_reserve_back(0, 1);
        noc_async_read(get_noc_addr(get_write_ptr(24)), get_write_ptr(0), 2048); noc_async_read_barrier(); cb_push_back(0, 1); })",
      .writer = drain_tiles(0),
      .overrides = {kExpectCopy}}},
    {"idle_cores_and_skipped_users",
     {.reader = R"(cb_reserve_back(1, 1); *word_at(get_write_ptr(1)) = 0xFFFFFFFF; cb_push_back(1, 1);)",
      .compute = "cb_wait_front(1, 1); if (read_tile_value(1, 0, 0) == 0xFFFFFFFF) return; cb_wait_front(0, 1);",
      .second = "return;"}},
    {"statistics_in_the_first_column",
     copying_through("tile_regs_acquire(); mul_tiles_bcast_cols(0, 1, 0, 0, 0); pack_one(16);",
                     "cb_wait_front(1, 1); mul_bcast_cols_init_short(0, 1);", R"(cb_reserve_back(1, 1);
      for (int row = 0; row < 32; ++row) reinterpret_cast<uint16_t*>(get_write_ptr(1))[row / 16 * 512 + row % 16 * 16] = 0x3F80;
      cb_push_back(1, 1);)")},
    {"defined_half_of_a_word", {.reader = R"(*reinterpret_cast<volatile uint16_t*>(get_write_ptr(0)) = 3;
      load_tile(*word_at(get_write_ptr(0)) & 0xFFFF, get_write_ptr(1));)"}},
    {"flush_then_one_barrier_at_the_end",
     {.reader = feed_tiles(),
      .writer = R"(for (int t = 0; t < 8; ++t) { cb_wait_front(0, 1);
      noc_async_write_tile(t, dst, get_read_ptr(0)); noc_async_writes_flushed(); cb_pop_front(0, 1); }
      noc_async_write_barrier();)",
      .overrides = {kExpectCopy}}},
    {"double_buffering_by_tag",
     {.reader = R"(cb_reserve_back(0, 2); noc_async_read_set_trid(1); noc_async_read_tile(0, src, get_write_ptr(0));
      noc_async_read_set_trid(2); noc_async_read_tile(1, src, get_write_ptr(0) + 2048);
      noc_async_read_barrier_with_trid(1); cb_push_back(0, 1); noc_async_read_barrier_with_trid(2); cb_push_back(0, 1);)",
      .writer =
          "for (int t = 0; t < 2; ++t) { cb_wait_front(0, 1); store_tile(t, get_read_ptr(0)); cb_pop_front(0, 1); }"}},
    {"flag_in_plain_memory",
     {.reader = R"(*word_at(get_write_ptr(1)) = 0; cb_push_back(24, 1);
      load_tile(0, get_write_ptr(0)); *word_at(get_write_ptr(1)) = 1;)",
      .writer = "cb_wait_front(24, 1); while (*word_at(get_write_ptr(1)) == 0) {} store_tile(0, get_write_ptr(0));"}},
    {"poll_over_the_noc",
     {.reader = R"(do { noc_async_read(on_core(1, get_semaphore(0)), get_write_ptr(1), 4); noc_async_read_barrier();
      } while (*word_at(get_write_ptr(1)) == 0);
      noc_async_read(on_core(1, get_write_ptr(0)), get_write_ptr(0), 2048); noc_async_read_barrier();)",
      .second = "load_tile(0, get_write_ptr(0)); noc_semaphore_set(sem(0), 1);"}},
    {"poll_a_buffer",
     {.reader = feed_tiles(),
      .writer = R"(for (int t = 0; t < 8; ++t) { while (!cb_pages_available_at_front(0, 1)) {}
      store_tile(t, get_read_ptr(0)); cb_pop_front(0, 1); })",
      .overrides = {kExpectCopy}}},
    {"gather_from_two_cores",
     {.reader =
          "noc_semaphore_wait(sem(0), 2); store_tile(0, get_write_ptr(0)); store_tile(1, get_write_ptr(0) + 2048);",
      .second = "load_tile(0, get_write_ptr(1)); noc_async_write(get_write_ptr(1), on_core(0, get_write_ptr(0)), "
                "2048); noc_async_write_barrier(); signal(0, 0);",
      .third = "load_tile(1, get_write_ptr(1)); noc_async_write(get_write_ptr(1), on_core(0, get_write_ptr(0) + 2048), "
               "2048); signal(0, 0); noc_async_write_barrier();"}},
    {"totals_wrap_at_sixteen_bits",
     {.reader = "for (int i = 0; i < 70000; ++i) { cb_reserve_back(0, 1); cb_push_back(0, 1); }",
      .writer = "for (int i = 0; i < 70000; ++i) { cb_wait_front(0, 1); cb_pop_front(0, 1); }"}}};

class IdiomTest : public testing::TestWithParam<Idiom> {};

TEST_P(IdiomTest, RaisesNothingUnderEightSchedules) {
  const CliResult run = GetParam().rig.run({"--json", "--schedules", "8"});
  EXPECT_EQ(run.json()["findings"].dump(2), "[]");
  EXPECT_EQ(run.status, 0) << run.json()["check"];
}

INSTANTIATE_TEST_SUITE_P(Idioms, IdiomTest, testing::ValuesIn(kIdioms),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace attnsim::test
