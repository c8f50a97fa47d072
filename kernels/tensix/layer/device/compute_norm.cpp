// RMSNorm of this core's columns of a row. The inputs are the tiles, their gains and a tile of ones. If a team shares
// the row, the writers bring all the sums of squares to its leader, and the leader's scale to all.
#include "attnsim/layer/job_compute.h"

namespace {

using namespace layer;

/// A multiplication adds into Dst, so each column of the tile gathers its own sum.
void push_squares(Cb cb, uint32_t columns) {
  mul_tiles_init(kFirst, kFirst);
  tile_regs_acquire();
  for (uint32_t column = 0; column < columns; ++column) mul_tiles(kFirst, kFirst, column, column, 0);
  push_tiles(cb);
}

void push_scale(Cb cb, const NormParameters& norm) {
  cb_wait_front(kPartials, norm.members);
  mm_init_short(kPartials, kThird);
  tile_regs_acquire();
  for (uint32_t member = 0; member < norm.members; ++member) matmul_tiles(kPartials, kThird, member, 0, 0);
  cb_pop_front(kPartials, norm.members);
  mul_unary_tile(0, attnsim::bits_of(norm.inverse_width));
  add_unary_tile(0, attnsim::bits_of(norm.epsilon));
  rsqrt_tile(0);
  push_tiles(cb);
}

void push_normed(uint32_t first, uint32_t tiles) {
  mul_tiles_init(kFirst, kScale);
  tile_regs_acquire();
  for (uint32_t slot = 0; slot < tiles; ++slot) mul_tiles(kFirst, kScale, first + slot, 0, slot);
  push_tiles(kScratch, tiles);
  mul_bcast_rows_init_short(kScratch, kSecond);
  tile_regs_acquire();
  for (uint32_t slot = 0; slot < tiles; ++slot) {
    cb_wait_front(kScratch, 1);
    mul_tiles_bcast_rows(kScratch, kSecond, 0, first + slot, slot);
    cb_pop_front(kScratch, 1);
  }
  push_tiles(kOut, tiles);
}

}  // namespace

void kernel_main() {
  const auto norm = parameters<NormParameters>();
  compute_kernel_hw_startup(kFirst, kOut);
  rsqrt_tile_init();
  Inputs inputs;
  for_each_job([&](const Job& job) {
    inputs.await(job);
    const bool is_alone = norm.members == 1;
    push_squares(is_alone ? kPartials : kPartial, job.columns);
    if (is_alone || behind<NormMember>(job_list())->index == 0) push_scale(is_alone ? kScale : kTeamScale, norm);
    cb_wait_front(kScale, 1);
    for (uint32_t first = 0; first < job.columns; first += kSectionTiles)
      push_normed(first, std::min(kSectionTiles, job.columns - first));
    cb_pop_front(kScale, 1);
  });
}
