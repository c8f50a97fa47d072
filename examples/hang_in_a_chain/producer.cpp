#include "api/dataflow/dataflow_api.h"

void kernel_main() {
  const InterleavedAddrGen<true> input = {.bank_base_address = get_arg_val<uint32_t>(0), .page_size = 2048};
  for (uint32_t page = 0; page < get_arg_val<uint32_t>(1); ++page) {
    cb_reserve_back(0, 1);
    noc_async_read_page(page, input, get_write_ptr(0));
    noc_async_read_barrier();
    cb_push_back(0, 1);
  }
}
