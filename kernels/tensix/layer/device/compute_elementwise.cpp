// first + second for a residual, or silu(first) * second for the gate.
#include "attnsim/common/sections.h"
#include "attnsim/layer/layer_arguments.h"

void kernel_main() {
  using namespace layer;
  const bool is_gate = common_arguments<Elementwise>().is_gate != 0;
  const Run run = own_arguments();
  compute_kernel_hw_startup(kFirst, kSecond, kOut);
  if (is_gate) {
    copy_tile_init(kFirst);
    silu_tile_init();
  } else {
    add_tiles_init(kFirst, kSecond);
  }
  for (uint32_t first = run.first; first < run.end; first += kChunkTiles) {
    cb_wait_front(kFirst, kChunkTiles);
    cb_wait_front(kSecond, kChunkTiles);
    for (uint32_t page = 0; page < std::min(kChunkTiles, run.end - first); ++page) {
      tile_regs_acquire();
      if (is_gate) {
        copy_tile(kFirst, page, 0);
        copy_tile(kSecond, page, 1);
        silu_tile(0);
        mul_binary_tile(0, 1);
      } else {
        add_tiles(kFirst, kSecond, page, page, 0);
      }
      attention::pack_section(kOut, 1);
    }
    cb_pop_front(kFirst, kChunkTiles);
    cb_pop_front(kSecond, kChunkTiles);
  }
}
