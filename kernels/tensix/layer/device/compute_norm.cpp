// RMSNorm of this core's columns. The sums of squares of the whole row come from its team.
#include "attnsim/common/sections.h"
#include "attnsim/layer/layer_arguments.h"

namespace {

using namespace layer;
using attention::pack_section;

/// A multiplication adds into Dst, so each column of the tile gathers its own sum.
void push_squares(uint32_t columns) {
  mul_tiles_init(kFirst, kFirst);
  tile_regs_acquire();
  for (uint32_t column = 0; column < columns; ++column) mul_tiles(kFirst, kFirst, column, column, 0);
  pack_section(kPartial, 1);
}

void push_scale(const Norm& stage) {
  cb_wait_front(kConstant, 1);
  cb_wait_front(kPartials, stage.members);
  mm_init_short(kPartials, kConstant);
  tile_regs_acquire();
  for (uint32_t member = 0; member < stage.members; ++member) matmul_tiles(kPartials, kConstant, member, 0, 0);
  cb_pop_front(kPartials, stage.members);
  mul_unary_tile(0, stage.inverse_width_bits);
  add_unary_tile(0, stage.epsilon_bits);
  rsqrt_tile(0);
  pack_section(kScale, 1);
}

void push_normed(uint32_t column) {
  mul_tiles_init(kFirst, kScale);
  tile_regs_acquire();
  mul_tiles(kFirst, kScale, column, 0, 0);
  pack_section(kScratch, 1);
  cb_wait_front(kScratch, 1);
  mul_bcast_rows_init_short(kScratch, kSecond);
  tile_regs_acquire();
  mul_tiles_bcast_rows(kScratch, kSecond, 0, column, 0);
  cb_pop_front(kScratch, 1);
  pack_section(kOut, 1);
}

}  // namespace

void kernel_main() {
  const auto stage = common_arguments<Norm>();
  const auto share = own_arguments<NormShare>();
  compute_kernel_hw_startup(kFirst, kOut);
  rsqrt_tile_init();
  for (uint32_t row = share.rows.first; row < share.rows.end; ++row) {
    cb_wait_front(kFirst, stage.pages);
    push_squares(share.columns);
    push_scale(stage);
    cb_wait_front(kSecond, stage.pages);
    cb_wait_front(kScale, 1);
    for (uint32_t column = 0; column < share.columns; ++column) push_normed(column);
    cb_pop_front(kScale, 1);
    cb_pop_front(kFirst, stage.pages);
  }
}
