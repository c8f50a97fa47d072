// Carries partial results up the tree, and stores the root's output.
#include "attnsim/common/flash_writer.h"
#include "attnsim/flash_decode/merge_tree.h"

using namespace flash;

void kernel_main() {
  write_jobs([](const Shape& shape, const Job& job) {
    for (uint32_t round = 0; round < job.children; ++round) receive(shape, round);
    if (job.to != kNoCore) {
      send(shape, job);
    } else if (shape.kv_heads == 1 || job.heads > 16) {
      write_tiles(shape, job.query_row);
    } else {
      write_own_rows(shape, job, InterleavedAddrGen<true>{shape.out_address, get_tile_size(kOut)});
    }
  });
}
