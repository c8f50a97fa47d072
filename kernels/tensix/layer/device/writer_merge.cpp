// Attention leaves a sequence's heads as rows. The output projection wants them side by side, in that sequence's row.
#include "attnsim/layer/layer_tiles.h"

void kernel_main() {
  using namespace layer;
  const auto stage = common_arguments<Merge>();
  const Heads& heads = stage.heads;
  const uint32_t count = heads.layout.group * heads.layout.kv_heads;
  const InterleavedAddrGen<true> result = {stage.result_address, 32 * 32 * sizeof(uint16_t)};
  const Run run = own_arguments();
  for (uint32_t unit = run.first; unit < run.end; ++unit) {
    const uint32_t sequence = unit / heads.value_tiles;
    const uint32_t column = unit % heads.value_tiles;
    uint32_t loaded = ~0U;
    for (uint32_t head = 0; head < count; ++head) {
      const flash::HeadLayout::Place place = heads.layout.place(head);
      if (place.tile_row != loaded) {
        loaded = place.tile_row;
        noc_async_writes_flushed();
        start_read(stage.input_address, (sequence * heads.layout.tile_rows() + loaded) * heads.value_tiles + column,
                   kFirst);
        noc_async_read_barrier();
      }
      const uint64_t target = result.get_noc_addr((sequence / 32 * count + head) * heads.value_tiles + column);
      start_row_write(get_write_ptr(kFirst), place.row, target, sequence % 32);
    }
  }
  noc_async_write_barrier();
}
