#include "api/dataflow/dataflow_api.h"

void kernel_main() {
  constexpr uint32_t kIn = 0;
  constexpr uint32_t kBlockTiles = 2;
  const uint32_t tile_bytes = get_tile_size(kIn);
  const auto input = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0), tile_bytes);
  for (uint32_t first = 0; first < get_arg_val<uint32_t>(1); first += kBlockTiles) {
    cb_reserve_back(kIn, kBlockTiles);
    for (uint32_t i = 0; i < kBlockTiles; ++i)
      noc_async_read_page(first + i, input, get_write_ptr(kIn) + i * tile_bytes);
    noc_async_read_barrier();
    cb_push_back(kIn, kBlockTiles);
  }
}
