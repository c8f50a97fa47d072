// Stores the result of each job.
#include "attnsim/layer/job_transfers.h"

void kernel_main() {
  layer::for_each_job(layer::store_block);
  noc_async_write_barrier();
}
