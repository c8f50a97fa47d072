// A product whose block of the result stays in Dst. A step brings a block of the weights, and one of the input unless
// that is there whole. The sums start from the bias, whose tiles repeat it in every row.
#include "attnsim/layer/job_compute.h"

namespace {

using namespace layer;

void load_bias(uint32_t rows, uint32_t columns) {
  copy_tile_to_dst_init_short_with_dt(kSecond, kThird);
  for (uint32_t row = 0; row < rows; ++row) copy_block_matmul_partials(kThird, 0, row * columns, columns);
  mm_block_init_short_with_dt(kFirst, kSecond, kThird);
}

}  // namespace

void kernel_main() {
  const auto product = parameters<ProductParameters>();
  mm_block_init(kFirst, kSecond, kOut);
  Inputs inputs;
  for_each_job([&](const Job& job) {
    const uint32_t rows = job.rows;
    const uint32_t columns = job.columns;
    tile_regs_acquire();
    for (uint32_t step = 0; step < job.steps; ++step) {
      inputs.await(job, step);
      if (step == 0 && product.has_bias != 0) load_bias(rows, columns);
      const uint32_t first = product.input_tiles == product.depth ? 0 : step * product.depth;
      for (uint32_t inner = 0; inner < product.depth; ++inner)
        matmul_block(kFirst, kSecond, first + inner, inner * product.width, 0, false, columns, rows,
                     product.input_tiles);
    }
    push_tiles(kOut, rows * columns);
  });
}
