#include "api/dataflow/dataflow_api.h"

void kernel_main() {
  const auto output = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0), get_tile_size(16));
  const uint32_t tiles = get_arg_val<uint32_t>(1);
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    cb_wait_front(16, 1);
    noc_async_write_page(tile, output, get_read_ptr(16));
    noc_async_write_barrier();
    cb_pop_front(16, 1);
  }
}
