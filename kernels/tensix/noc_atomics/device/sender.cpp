// Increments a remote semaphore, and awaits the reply each time.
#include "dataflow_api.h"

void kernel_main() {
  const uint64_t semaphore = attnsim_noc_address(get_arg_val<uint32_t>(0), get_semaphore(0));
  const uint8_t noc = get_arg_val<uint32_t>(1);
  const uint32_t transactions = get_arg_val<uint32_t>(2);
  const uint32_t increment = get_arg_val<uint32_t>(3);
  DeviceZoneScopedN("increments");
  for (uint32_t left = transactions; left != 0; --left) {
    noc_semaphore_inc(semaphore, increment, noc);
    noc_async_atomic_barrier(noc);
  }
}
