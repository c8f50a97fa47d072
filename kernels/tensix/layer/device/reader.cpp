// Fetches the inputs of each step of each job, with one barrier for them all.
#include "attnsim/layer/job_transfers.h"

namespace {

using namespace layer;

void start_fetch(const Fetch fetch, uint32_t step, uint32_t cb) {
  const Operand source = operand(fetch.operand);
  const uint32_t channel = job_list().channel;
  cb_reserve_back(cb, stage().input_pages[cb]);
  uint32_t target = get_write_ptr(cb);
  for (uint32_t row = 0; row < fetch.rows; ++row) {
    const uint32_t first = fetch.first + step * fetch.stride + row * source.across;
    for (uint32_t page = first; page < first + fetch.count; ++page, target += source.page_bytes)
      noc_async_read(address_of(source, page), target, source.page_bytes, noc_index, channel);
  }
}

}  // namespace

void kernel_main() {
  for_each_job([](const Job& job) {
    for (uint32_t step = 0; step < job.steps; ++step) {
      const uint32_t fetches = fetches_of(job, step);
      for_each_input(fetches, [&](uint32_t cb) { start_fetch(job.inputs[cb], step, cb); });
      noc_async_read_barrier();
      for_each_input(fetches, [](uint32_t cb) { cb_push_back(cb, stage().input_pages[cb]); });
    }
  });
}
