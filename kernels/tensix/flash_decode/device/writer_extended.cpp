// As writer.cpp, but the rows of a tile may be several tokens, each with a mask of its own. It also fetches the sinks,
// and the output may lie in L1.
#include "attnsim/common/flash_writer.h"
#include "attnsim/common/interleaved_tiles.h"
#include "attnsim/flash_decode/merge_tree.h"

namespace {

using namespace flash;

/// Rows before the job's own get the first token's mask. Those after them carry on, and are never stored.
void make_token_masks(const Shape& shape, const Job& job, uint32_t earlier_rows, uint32_t group) {
  const auto token_of = [&](uint32_t row) {
    return (std::max(row, job.first_head) - job.first_head + earlier_rows) / group;
  };
  make_masks(shape, job, token_of);
}

void write_whole_tiles(const Shape& shape, const Job& job, const attnsim::InterleavedTiles& out) {
  cb_wait_front(kOut, shape.value_tiles);
  for (uint32_t tile = 0; tile < shape.value_tiles; ++tile) {
    noc_async_write_one_packet(get_read_ptr(kOut) + tile * out.page_size,
                               out.get_noc_addr(job.query_row * shape.value_tiles + tile), out.page_size);
  }
  noc_async_write_barrier();
  cb_pop_front(kOut, shape.value_tiles);
}

}  // namespace

void kernel_main() {
  const Shape shape = load_shape();
  const Extras extras = load_extras();
  const attnsim::InterleavedTiles out = {shape.out_address, get_tile_size(kOut), extras.output_in_l1 != 0};
  make_ones();
  for_each_extended_job([&](const Job& job, const JobExtras& job_extras) {
    if (job.new_masks != 0) make_token_masks(shape, job, job_extras.earlier_rows, extras.group);
    if (job.to == kNoCore && extras.sink_address != 0) read_sinks(shape, extras, job.query_row);
    for (uint32_t round = 0; round < job.children; ++round) receive(shape, round);
    if (job.to != kNoCore) {
      send(shape, job);
    } else if (job_extras.owns_tiles != 0) {
      write_whole_tiles(shape, job, out);
    } else {
      write_own_rows(shape, job, out);
    }
  });
}
