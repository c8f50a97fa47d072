#include "api/dataflow/dataflow_api.h"

void kernel_main() {
  const auto input = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0), get_tile_size(0));
  const uint32_t tiles = get_arg_val<uint32_t>(1);
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    cb_reserve_back(0, 1);
    noc_async_read_page(tile, input, get_write_ptr(0));
    cb_push_back(0, 1);
  }
  noc_async_read_barrier();
}
