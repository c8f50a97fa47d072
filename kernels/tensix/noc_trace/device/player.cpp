// Makes the calls of a list, each when it is due.
#include "attnsim/noc_trace/call.h"
#include "dataflow_api.h"

namespace {

using namespace attnsim::noc_trace;

ATTNSIM_INLINE void make(const Call& call, uint32_t local) {
  const uint64_t remote = attnsim_noc_address(call.nodes, call.address);
  switch (call.action) {
    case kRead: return noc_async_read(remote, local, call.bytes, call.noc, call.channel);
    case kWrite: return noc_async_write(local, remote, call.bytes, call.noc, call.channel);
    case kMulticast: return noc_async_write_multicast(local, remote, call.bytes, call.receivers, false, call.noc);
    case kIncrement: return noc_semaphore_inc(remote, 1, call.noc, call.channel);
    case kInlineWrite: return noc_inline_dw_write(remote, 0, attnsim::kAllBytes, call.noc, call.channel);
    case kReadBarrier: return noc_async_read_barrier(call.noc);
    case kWriteBarrier: return noc_async_write_barrier(call.noc);
    case kWriteFlush: return noc_async_writes_flushed(call.noc);
    case kAtomicBarrier: return noc_async_atomic_barrier(call.noc);
    case kFullBarrier: return noc_async_full_barrier(call.noc);
    default: return;
  }
}

}  // namespace

void kernel_main() {
  const auto* calls = reinterpret_cast<const Call*>(get_arg_val<uint32_t>(0));
  const Call* const end = calls + get_arg_val<uint32_t>(1);
  const uint32_t local = get_arg_val<uint32_t>(2);
  uint32_t due = 0;
  for (; calls != end; ++calls) {
    const Call call = *calls;
    due += call.gap;
    const auto early = static_cast<int32_t>(due - get_timestamp_32b());
    if (early > 0) riscv_wait(early);
    make(call, local);
    if (call.restarts_clock != 0) due = get_timestamp_32b();
  }
}
