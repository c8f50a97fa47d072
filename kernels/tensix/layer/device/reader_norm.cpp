// Reads this core's columns of the input and of the gains.
#include "attnsim/layer/layer_tiles.h"

void kernel_main() {
  using namespace layer;
  const auto stage = common_arguments<Norm>();
  const auto share = own_arguments<NormShare>();
  const uint32_t first_column = share.member * stage.pages;
  for (uint32_t row = share.rows.first; row < share.rows.end; ++row) {
    fetch(stage.input_address, row * stage.across + first_column, share.columns, kFirst, stage.pages);
    if (row != share.rows.first) continue;
    fetch(stage.ones_address, 0, 1, kConstant, 1);
    fetch(stage.gains_address, first_column, share.columns, kSecond, stage.pages);
  }
}
