// As reader.cpp, but cores whose queries see the same keys form a chain, of which only the first reads DRAM. The tiles
// of the queries may lie in L1.
#include "attnsim/common/flash_jobs.h"
#include "attnsim/common/flash_reader.h"
#include "attnsim/common/interleaved_tiles.h"

namespace {

using namespace flash;

/// A core asks for a block by giving the address of its room. It always asks the same neighbour, so no two requests
/// meet in one semaphore. Blocks travel on NoC 1, out of the way of DRAM's replies.
class Chain {
 public:
  explicit Chain(uint32_t first_semaphore)
      : room_(get_semaphore(first_semaphore + kNextHasRoom)),
        arrived_(get_semaphore(first_semaphore + kBlockArrived)) {}

  void receive(uint32_t node, uint32_t address) {
    noc_semaphore_inc(attnsim_noc_address(node, room_), address, 0);
    noc_semaphore_wait_min(word_at(arrived_), ++received_);
  }

  void forward(uint32_t node, uint32_t address, uint32_t bytes) const {
    noc_semaphore_wait_min(word_at(room_), 1);
    const uint32_t target = *word_at(room_);
    noc_semaphore_set(word_at(room_), 0);
    noc_async_write(address, attnsim_noc_address(node, target), bytes, 1);
    noc_async_write_barrier(1);
    noc_semaphore_inc(attnsim_noc_address(node, arrived_), 1, 1);
  }

 private:
  static volatile uint32_t* word_at(uint32_t address) { return reinterpret_cast<volatile uint32_t*>(address); }

  uint32_t room_;
  uint32_t arrived_;
  uint32_t received_ = 0;
};

void read_query_tiles_from_l1(const Shape& shape, uint32_t row) {
  const attnsim::InterleavedTiles queries = {shape.query_address, get_tile_size(kQueries), true};
  cb_reserve_back(kQueries, shape.dim_tiles);
  for (uint32_t tile = 0; tile < shape.dim_tiles; ++tile) {
    noc_async_read_one_packet(queries.get_noc_addr(row * shape.dim_tiles + tile),
                              get_write_ptr(kQueries) + tile * queries.page_size, queries.page_size);
  }
  noc_async_read_barrier();
  cb_push_back(kQueries, shape.dim_tiles);
}

void bring_block(Reader& reader, Chain& chain, Cb cb, const Job& job, uint32_t block, uint32_t next) {
  const uint32_t pages = reader.block_pages(cb);
  cb_reserve_back(cb, pages);
  if (job.from == kNoCore || reader.copies_locally(cb)) {
    reader.fetch(cb, job, block);
  } else {
    if (cb == kKeys) reader.note_keys();
    chain.receive(job.from, get_write_ptr(cb));
  }
  if (next != kNoCore && !reader.copies_locally(cb)) chain.forward(next, get_write_ptr(cb), pages * get_tile_size(cb));
  cb_push_back(cb, pages);
}

}  // namespace

void kernel_main() {
  const Shape shape = load_shape();
  const Extras extras = load_extras();
  Reader reader(shape);
  Chain chain(extras.chain_semaphore);
  for_each_extended_job([&](Job job, const JobExtras& job_extras) {
    if (extras.query_tiles_in_l1 != 0 && job.new_queries != 0) {
      read_query_tiles_from_l1(shape, job.query_row);
      job.new_queries = 0;
    }
    reader.begin(job);
    for (uint32_t block = job.first_block; block < job.first_block + job.blocks; ++block) {
      bring_block(reader, chain, kKeys, job, block, job_extras.next);
      bring_block(reader, chain, kValues, job, block, job_extras.next);
    }
  });
  noc_async_atomic_barrier(0);
  noc_async_atomic_barrier(1);
}
