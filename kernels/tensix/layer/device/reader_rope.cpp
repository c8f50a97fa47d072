// Reads tiles of the projection, each with the cosines and sines of its sequences' positions.
#include "attnsim/layer/layer_tiles.h"

void kernel_main() {
  using namespace layer;
  const auto stage = common_arguments<Rope>();
  const Heads& heads = stage.heads;
  const Run run = own_arguments();
  fetch(stage.swap_address, 0, 1, kConstant, 1);
  for (uint32_t tile = run.first; tile < run.end; ++tile) {
    if (!heads.turns(tile)) {
      fetch(stage.input_address, tile, 1, kFirst, 1);
      continue;
    }
    const uint32_t angles = tile / heads.all_columns() * heads.dim_tiles + tile % heads.all_columns() % heads.dim_tiles;
    cb_reserve_back(kSecond, 1);
    cb_reserve_back(kThird, 1);
    start_read(stage.cosine_address, angles, kSecond);
    start_read(stage.sine_address, angles, kThird);
    fetch(stage.input_address, tile, 1, kFirst, 1);
    cb_push_back(kSecond, 1);
    cb_push_back(kThird, 1);
  }
}
