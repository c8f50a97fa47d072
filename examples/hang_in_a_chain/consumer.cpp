#include "api/dataflow/dataflow_api.h"

void kernel_main() {
  noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(get_semaphore(0)), 1);
  for (uint32_t page = 0; page < get_arg_val<uint32_t>(0); ++page) {
    cb_wait_front(0, 1);
    cb_pop_front(0, 1);
  }
  const uint32_t next_x = get_arg_val<uint32_t>(1);
  if (next_x == 0) return;
  noc_semaphore_inc(get_noc_addr(next_x, get_arg_val<uint32_t>(2), get_semaphore(0)), 1);
  noc_async_atomic_barrier();
}
