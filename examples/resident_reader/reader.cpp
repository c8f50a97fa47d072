// A resident reader that trusts its descriptors: it never checks a block against the buffer that was staged for it.
#include "api/dataflow/dataflow_api.h"

namespace {

/// The control block. The host fills in a descriptor, then raises `head`.
struct Queue {
  uint32_t head;
  uint32_t tail;
  uint32_t block_tiles;
  uint32_t blocks;
};

}  // namespace

void kernel_main() {
  auto* queue = reinterpret_cast<volatile Queue*>(get_arg_val<uint32_t>(0));
  const uint64_t cache = get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(1));
  for (uint32_t served = 0;; queue->tail = ++served) {
    while (queue->head == served) invalidate_l1_cache();
    const uint32_t tiles = queue->block_tiles;
    const uint32_t blocks = queue->blocks;
    for (uint32_t block = 0; block < blocks; ++block) {
      cb_reserve_back(0, tiles);
      noc_async_read(cache + block * tiles * 2048, get_write_ptr(0), tiles * 2048);
      noc_async_read_barrier();
      cb_push_back(0, tiles);
    }
  }
}
