// Stores keys and values as tiles. Queries go row by row to their sequences, where attention wants heads as rows.
#include "attnsim/layer/layer_tiles.h"

namespace {

using namespace layer;

void scatter_queries(const Rope& stage, uint32_t tile_row, uint32_t column) {
  const Heads& heads = stage.heads;
  const InterleavedAddrGen<true> queries = {stage.query_address, heads.tile_bytes};
  const flash::HeadLayout::Place place = heads.layout.place(column / heads.dim_tiles);
  const uint32_t sequence_tiles = heads.layout.tile_rows() * heads.dim_tiles;
  uint32_t tile = 32 * tile_row * sequence_tiles + place.tile_row * heads.dim_tiles + column % heads.dim_tiles;
  cb_wait_front(kOut, 1);
  for (uint32_t row = 0; row < std::min<uint32_t>(32, heads.batch - 32 * tile_row); ++row, tile += sequence_tiles)
    start_row_write(get_read_ptr(kOut), row, queries.get_noc_addr(tile), place.row);
  noc_async_writes_flushed();
  cb_pop_front(kOut, 1);
}

}  // namespace

void kernel_main() {
  const auto stage = common_arguments<Rope>();
  const Heads& heads = stage.heads;
  const Run run = own_arguments();
  for (uint32_t tile = run.first; tile < run.end; ++tile) {
    const uint32_t row = tile / heads.all_columns();
    const uint32_t column = tile % heads.all_columns();
    if (column < heads.query_columns()) {
      scatter_queries(stage, row, column);
    } else {
      store_front(kCacheOut, stage.new_rows_address, row * heads.cache_columns() + column - heads.query_columns());
    }
  }
  noc_async_write_barrier();
}
