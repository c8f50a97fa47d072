// Reads each job's queries, keys and values. Cores that walk the same keys form a chain, and only its first reads DRAM.
#include "attnsim/common/flash_reader.h"

namespace {

using namespace flash;

/// The cores of a chain have pushed equally many blocks, so a block has one address on them all.
class Chain {
 public:
  void receive(uint32_t node) {
    noc_semaphore_inc(attnsim_noc_address(node, get_semaphore(kNextHasRoom)), 1);
    await(kBlockArrived, ++received_);
  }

  void forward(uint32_t node, uint32_t address, uint32_t bytes) {
    await(kNextHasRoom, ++forwarded_);
    noc_async_write(address, attnsim_noc_address(node, address), bytes);
    noc_async_write_barrier();
    noc_semaphore_inc(attnsim_noc_address(node, get_semaphore(kBlockArrived)), 1);
  }

 private:
  static void await(ChainSemaphore semaphore, uint32_t count) {
    noc_semaphore_wait_min(reinterpret_cast<volatile uint32_t*>(get_semaphore(semaphore)), count);
  }

  uint32_t received_ = 0;
  uint32_t forwarded_ = 0;
};

}  // namespace

void kernel_main() {
  Chain chain;
  read_jobs([&](Reader& reader, Cb cb, const Job& job, uint32_t block) {
    if (job.from == kNoCore) {
      reader.fetch(cb, job, block);
    } else {
      chain.receive(job.from);
    }
    if (job.to != kNoCore) chain.forward(job.to, get_write_ptr(cb), reader.block_pages(cb) * get_tile_size(cb));
  });
  noc_async_atomic_barrier();
}
