// As compute.cpp, but each sum starts from its bias.
#include "attnsim/gemm/gemm_blocks.h"
#include "attnsim/gemm/gemm_multiplier.h"

namespace {

using namespace gemm;

struct FromBias {
  static void start(const Shape& shape, uint32_t column) {
    copy_tile_to_dst_init_short_with_dt(kRight, kBias);
    for (uint32_t down = 0, slot = 0; down < shape.dst_rows; ++down) {
      for (uint32_t across = 0; across < shape.dst_columns; ++across) copy_tile(kBias, column + across, slot++);
    }
    mm_block_init_short_with_dt(kLeft, kRight, kBias);
  }
};

}  // namespace

void kernel_main() {
  const Shape shape = load_shape();
  const Multiplier<FromBias> multiplier(shape);
  for (uint32_t block = 0; block < shape.row_blocks * shape.column_blocks; ++block) {
    cb_wait_front(kBias, shape.columns);
    multiplier.multiply();
    cb_pop_front(kBias, shape.columns);
  }
}
