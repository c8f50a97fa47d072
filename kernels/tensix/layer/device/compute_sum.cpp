// The weighted sum of each token's choices. A step brings the tiles of one choice, and a tile of its weights.
#include "attnsim/layer/job_compute.h"

void kernel_main() {
  using namespace layer;
  compute_kernel_hw_startup(kFirst, kSecond, kOut);
  mul_tiles_init(kFirst, kSecond);
  Inputs inputs;
  for_each_job([&](const Job& job) {
    tile_regs_acquire();
    for (uint32_t step = 0; step < job.steps; ++step) {
      inputs.await(job, step);
      for (uint32_t column = 0; column < job.columns; ++column) mul_tiles(kFirst, kSecond, column, 0, column);
    }
    push_tiles(kOut, job.columns);
  });
}
