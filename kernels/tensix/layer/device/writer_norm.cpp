// Trades sums of squares with the team, and stores the result. A team of several has only one row of tiles, so no
// member can overwrite sums that another has yet to use.
#include "attnsim/layer/layer_tiles.h"

namespace {

using namespace layer;

void trade_squares(const Norm& stage, uint32_t own, uint32_t trades) {
  const auto* nodes = reinterpret_cast<const uint32_t*>(get_arg_addr(sizeof(NormShare) / sizeof(uint32_t)));
  const uint32_t bytes = get_tile_size(kPartial);
  cb_wait_front(kPartial, 1);
  cb_reserve_back(kPartials, stage.members);
  for (uint32_t step = 0; step < stage.members; ++step) {
    const uint32_t node = nodes[(own + step) % stage.members];
    noc_async_write(get_read_ptr(kPartial), attnsim_noc_address(node, get_write_ptr(kPartials) + own * bytes), bytes);
    noc_semaphore_inc(attnsim_noc_address(node, get_semaphore(0)), 1);
  }
  noc_async_write_barrier();
  cb_pop_front(kPartial, 1);
  noc_semaphore_wait_min(reinterpret_cast<volatile uint32_t*>(get_semaphore(0)), trades * stage.members);
  cb_push_back(kPartials, stage.members);
}

}  // namespace

void kernel_main() {
  const auto stage = common_arguments<Norm>();
  const auto share = own_arguments<NormShare>();
  for (uint32_t row = share.rows.first; row < share.rows.end; ++row) {
    trade_squares(stage, share.member, row - share.rows.first + 1);
    const uint32_t first = row * stage.across + share.member * stage.pages;
    for (uint32_t tile = first; tile < first + share.columns; ++tile) store_front(kOut, stage.result_address, tile);
  }
  noc_async_write_barrier();
  noc_async_atomic_barrier();
}
