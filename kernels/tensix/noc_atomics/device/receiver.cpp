// Waits for the semaphore's final value.
#include "dataflow_api.h"

void kernel_main() {
  const uint32_t total = get_arg_val<uint32_t>(0);
  DeviceZoneScopedN("increments");
  noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(get_semaphore(0)), total);
}
