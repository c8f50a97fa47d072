// Stores the result of a residual or of the gate.
#include "attnsim/layer/layer_tiles.h"

void kernel_main() {
  using namespace layer;
  const uint32_t address = common_arguments<Elementwise>().result.address;
  const Run run = own_arguments();
  for (uint32_t tile = run.first; tile < run.end; ++tile) store_front(kOut, address, tile);
  noc_async_write_barrier();
}
