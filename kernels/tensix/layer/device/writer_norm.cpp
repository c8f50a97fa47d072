// Sends this core's sums of squares to its team's leader, gets the row's scale back, and stores the result. A member
// sends only once it has room for the scale, which in turn comes only once the leader has used the sums.
#include "attnsim/layer/job_transfers.h"

namespace {

using namespace layer;

const NormMember& own() { return *behind<NormMember>(job_list()); }

/// The front tile of `cb`.
void send(Cb cb, uint32_t member, uint32_t target, NormSemaphore arrived) {
  const uint32_t node = behind<uint32_t>(own())[member];
  noc_async_write(get_read_ptr(cb), attnsim_noc_address(node, target), get_tile_size(cb));
  noc_semaphore_inc(attnsim_noc_address(node, get_semaphore(arrived)), 1);
}

void await(NormSemaphore semaphore, uint32_t count) {
  noc_semaphore_wait_min(reinterpret_cast<volatile uint32_t*>(get_semaphore(semaphore)), count);
}

void lead(uint32_t members, uint32_t jobs) {
  await(kSquaresArrived, jobs * members);
  cb_push_back(kPartials, members);
  cb_wait_front(kTeamScale, 1);
  for (uint32_t member = 0; member < members; ++member) send(kTeamScale, member, get_write_ptr(kScale), kScaleArrived);
  noc_async_writes_flushed();
  cb_pop_front(kTeamScale, 1);
}

/// `jobs` counts this one.
void get_scale(uint32_t members, uint32_t jobs) {
  cb_reserve_back(kScale, 1);
  cb_reserve_back(kPartials, members);
  cb_wait_front(kPartial, 1);
  send(kPartial, 0, get_write_ptr(kPartials) + own().index * get_tile_size(kPartial), kSquaresArrived);
  if (own().index == 0) lead(members, jobs);
  await(kScaleArrived, jobs);
  cb_push_back(kScale, 1);
  noc_async_writes_flushed();
  cb_pop_front(kPartial, 1);
}

}  // namespace

void kernel_main() {
  const uint32_t members = parameters<NormParameters>().members;
  uint32_t jobs = 0;
  for_each_job([&](const Job& job) {
    get_scale(members, ++jobs);
    store_block(job);
  });
  noc_async_write_barrier();
  noc_async_atomic_barrier();
}
