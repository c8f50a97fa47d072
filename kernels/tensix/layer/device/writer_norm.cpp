// Trades sums of squares with the team, and stores the result. A member can be one job ahead of another and no more, so
// odd and even jobs each have their own pages of kPartials and their own semaphore.
#include "attnsim/layer/job_transfers.h"

namespace {

using namespace layer;

void trade_squares(uint32_t members, uint32_t earlier_jobs) {
  const NormMember& own = *behind<NormMember>(job_list());
  const uint32_t semaphore = get_semaphore(earlier_jobs % 2);
  const uint32_t bytes = get_tile_size(kPartial);
  cb_wait_front(kPartial, 1);
  cb_reserve_back(kPartials, members);
  const uint32_t page = get_write_ptr(kPartials) + own.index * bytes;
  for (uint32_t step = 0, member = own.index; step < members; ++step) {
    const uint32_t node = behind<uint32_t>(own)[member];
    noc_async_write(get_read_ptr(kPartial), attnsim_noc_address(node, page), bytes);
    noc_semaphore_inc(attnsim_noc_address(node, semaphore), 1);
    if (++member == members) member = 0;
  }
  noc_async_write_barrier();
  cb_pop_front(kPartial, 1);
  noc_semaphore_wait_min(reinterpret_cast<volatile uint32_t*>(semaphore), (earlier_jobs / 2 + 1) * members);
  cb_push_back(kPartials, members);
}

}  // namespace

void kernel_main() {
  const uint32_t members = parameters<NormParameters>().members;
  uint32_t earlier_jobs = 0;
  for_each_job([&](const Job& job) {
    trade_squares(members, earlier_jobs++);
    store_block(job);
  });
  noc_async_write_barrier();
  noc_async_atomic_barrier();
}
