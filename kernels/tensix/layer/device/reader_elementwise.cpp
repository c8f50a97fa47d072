// Reads the two operands of a residual or of the gate.
#include "attnsim/layer/layer_tiles.h"

void kernel_main() {
  using namespace layer;
  const auto stage = common_arguments<Elementwise>();
  const Run run = own_arguments();
  for (uint32_t first = run.first; first < run.end; first += kChunkTiles) {
    cb_reserve_back(kFirst, kChunkTiles);
    cb_reserve_back(kSecond, kChunkTiles);
    for (uint32_t tile = first; tile < std::min(first + kChunkTiles, run.end); ++tile) {
      const uint32_t row = tile / stage.result.across;
      const uint32_t column = tile - row * stage.result.across;
      const auto read = [&](const Operand& operand, Cb cb) {
        start_read(operand.address, row * operand.across + operand.first_column + column, cb, tile - first);
      };
      read(stage.first, kFirst);
      read(stage.second, kSecond);
    }
    noc_async_read_barrier();
    cb_push_back(kFirst, kChunkTiles);
    cb_push_back(kSecond, kChunkTiles);
  }
}
