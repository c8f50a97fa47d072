// x cos + swap(x) sin. The inputs are x, the cosines, the sines, and a tile whose product with x turns each pair (a, b)
// into (-b, a).
#include "attnsim/layer/job_compute.h"

namespace {

using namespace layer;

void push_swapped(uint32_t tiles) {
  mm_init_short(kFirst, kFourth);
  tile_regs_acquire();
  for (uint32_t tile = 0; tile < tiles; ++tile) matmul_tiles(kFirst, kFourth, tile, 0, tile);
  push_tiles(kScratch, tiles);
}

void push_turned(uint32_t tiles) {
  mul_tiles_init(kFirst, kSecond);
  tile_regs_acquire();
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    mul_tiles(kFirst, kSecond, tile, tile, tile);
    cb_wait_front(kScratch, 1);
    mul_tiles(kScratch, kThird, 0, tile, tile);
    cb_pop_front(kScratch, 1);
  }
  push_tiles(kOut, tiles);
}

}  // namespace

void kernel_main() {
  compute_kernel_hw_startup(kFirst, kOut);
  Inputs inputs;
  for_each_job([&](const Job& job) {
    inputs.await(job);
    push_swapped(job.columns);
    push_turned(job.columns);
  });
}
