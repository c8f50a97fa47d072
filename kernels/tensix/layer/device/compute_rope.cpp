// x cos + swap(x) sin, where a product with a constant tile turns each pair (a, b) into (-b, a). Keys and values
// leave in the cache's format.
#include <initializer_list>

#include "attnsim/common/sections.h"
#include "attnsim/layer/layer_arguments.h"

namespace {

using namespace layer;

void turn_into_dst() {
  mm_init_short(kFirst, kConstant);
  tile_regs_acquire();
  matmul_tiles(kFirst, kConstant, 0, 0, 0);
  attention::pack_section(kScratch, 1);
  for (const Cb cb : {kScratch, kSecond, kThird}) cb_wait_front(cb, 1);
  mul_tiles_init(kFirst, kSecond);
  tile_regs_acquire();
  mul_tiles(kFirst, kSecond, 0, 0, 0);
  mul_tiles(kScratch, kThird, 0, 0, 0);
  for (const Cb cb : {kScratch, kSecond, kThird}) cb_pop_front(cb, 1);
}

}  // namespace

void kernel_main() {
  const Heads heads = common_arguments<Rope>().heads;
  const Run run = own_arguments();
  compute_kernel_hw_startup(kFirst, kOut);
  cb_wait_front(kConstant, 1);
  for (uint32_t tile = run.first; tile < run.end; ++tile) {
    cb_wait_front(kFirst, 1);
    if (heads.turns(tile)) {
      turn_into_dst();
    } else {
      copy_tile_init(kFirst);
      tile_regs_acquire();
      copy_tile(kFirst, 0, 0);
    }
    cb_pop_front(kFirst, 1);
    const Cb target = tile % heads.all_columns() < heads.query_columns() ? kOut : kCacheOut;
    pack_reconfig_data_format(kOut, target);
    attention::pack_section(target, 1);
    pack_reconfig_data_format(target, kOut);
  }
}
