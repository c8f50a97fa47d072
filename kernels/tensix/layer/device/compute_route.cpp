// The weight of one choice of each token, in every column of a tile. The inputs are the router's logits, a mask of the
// chosen expert, a mask of the experts whose scores divide it, and a tile of ones.
#include "attnsim/compute/reduce.h"
#include "attnsim/layer/job_compute.h"

namespace {

using namespace layer;

void push_maxima(uint32_t tiles) {
  reduce_init<MAX, REDUCE_ROW>(kFirst, kFourth, kScale);
  tile_regs_acquire();
  for (uint32_t tile = 0; tile < tiles; ++tile) reduce_tile<MAX, REDUCE_ROW>(kFirst, kFourth, tile, 0, 0);
  push_tiles(kScale);
  reduce_uninit();
}

void push_exponentials(uint32_t tiles) {
  push_maxima(tiles);
  cb_wait_front(kScale, 1);
  sub_bcast_cols_init_short(kFirst, kScale);
  exp_tile_init();
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    tile_regs_acquire();
    sub_tiles_bcast_cols(kFirst, kScale, tile, 0, 0);
    exp_tile(0);
    push_tiles(kScratch);
  }
  cb_pop_front(kScale, 1);
}

void push_sigmoids(uint32_t tiles) {
  copy_tile_init(kFirst);
  sigmoid_tile_init();
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    tile_regs_acquire();
    copy_tile(kFirst, tile, 0);
    sigmoid_tile(0);
    push_tiles(kScratch);
  }
}

/// Two tiles, whose rows add up to the chosen score and to its divisor.
void push_masked_scores(uint32_t tiles) {
  cb_wait_front(kScratch, tiles);
  mul_tiles_init(kScratch, kSecond);
  tile_regs_acquire();
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    mul_tiles(kScratch, kSecond, tile, tile, 0);
    mul_tiles(kScratch, kThird, tile, tile, 1);
  }
  cb_pop_front(kScratch, tiles);
  push_tiles(kPartials, 2);
}

void push_weight(const RouteParameters& route) {
  // Keeps the rows that no token has finite.
  constexpr uint32_t kTinyBits = attnsim::bits_of(1e-30F);
  cb_wait_front(kPartials, 2);
  mm_init_short(kPartials, kFourth);
  tile_regs_acquire();
  for (uint32_t slot = 0; slot < 2; ++slot) matmul_tiles(kPartials, kFourth, slot, 0, slot);
  cb_pop_front(kPartials, 2);
  if (route.divides != 0) {
    add_unary_tile(1, kTinyBits);
    recip_tile_init();
    recip_tile(1);
    mul_binary_tile(0, 1);
  }
  mul_unary_tile(0, attnsim::bits_of(route.scale));
  push_tiles(kOut);
}

}  // namespace

void kernel_main() {
  const auto route = parameters<RouteParameters>();
  compute_kernel_hw_startup(kFirst, kOut);
  Inputs inputs;
  for_each_job([&](const Job& job) {
    inputs.await(job);
    route.is_softmax != 0 ? push_exponentials(route.expert_tiles) : push_sigmoids(route.expert_tiles);
    push_masked_scores(route.expert_tiles);
    push_weight(route);
  });
}
