// Passes tiles on to the writer, in the format of kOut.
#include "attnsim/layer/job_compute.h"

void kernel_main() {
  using namespace layer;
  unary_op_init_common(kFirst, kOut);
  Inputs inputs;
  for_each_job([&](const Job& job) {
    inputs.await(job);
    for (uint32_t column = 0; column < job.columns; ++column) {
      tile_regs_acquire();
      copy_tile(kFirst, column, 0);
      push_tiles(kOut);
    }
  });
}
