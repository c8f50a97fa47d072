// Meets the other cores, moves one page of a bank over and over, and takes one barrier at the end.
#include "attnsim/dram_transfers/arguments.h"
#include "dataflow_api.h"

namespace {

using namespace attnsim::dram_transfers;

/// Read before the zone opens, since the measured kernels have these as constants.
struct Job {
  uint32_t transactions = get_arg_val<uint32_t>(kTransactions);
  uint32_t bytes = get_arg_val<uint32_t>(kBytes);
  uint32_t local = get_arg_val<uint32_t>(kLocal);
  uint32_t pages = get_arg_val<uint32_t>(kPages);
  uint32_t banks = get_arg_val<uint32_t>(kBanks);
  uint32_t first_bank = get_arg_val<uint32_t>(kFirstBank);
};

/// Polls over the NoC as the measured kernels do, so the cores leave at different times.
void meet(uint8_t noc) {
  const uint32_t cores = get_arg_val<uint32_t>(kCores);
  const uint64_t arrived = attnsim_noc_address(get_arg_val<uint32_t>(kMeetingNode), get_semaphore(kArrived));
  noc_semaphore_inc(arrived, 1, noc);
  noc_async_atomic_barrier(noc);
  while (*reinterpret_cast<volatile uint32_t*>(get_semaphore(kSeen)) < cores) {
    noc_async_read(arrived, get_semaphore(kSeen), sizeof(uint32_t), noc);
    noc_async_read_barrier(noc);
    invalidate_l1_cache();
  }
}

template <uint8_t kNocIndex, bool kIsWrite, bool kAdvances>
[[gnu::noinline]] void move_pages(const Job job) {
  meet(kNocIndex);
  DeviceZoneScopedN("transfers");
  uint32_t bank = job.first_bank;
  uint64_t page = 0;
  if (!kAdvances) page = get_noc_addr_from_bank_id<true>(bank, job.pages, kNocIndex);
  for (uint32_t left = job.transactions; left != 0; --left) {
    if (kAdvances) {
      page = get_noc_addr_from_bank_id<true>(bank, job.pages, kNocIndex);
      ++bank;
      bank &= -static_cast<uint32_t>(bank < job.banks);
    }
    if (kIsWrite) {
      noc_async_write_one_packet(job.local, page, job.bytes, kNocIndex);
    } else {
      noc_async_read_one_packet(page, job.local, job.bytes, kNocIndex);
    }
  }
  kIsWrite ? noc_async_write_barrier(kNocIndex) : noc_async_read_barrier(kNocIndex);
}

template <uint8_t kNocIndex>
void run_on() {
  const bool advances = get_arg_val<uint32_t>(kRoundRobin) != 0;
  if (get_arg_val<uint32_t>(kWrites) != 0) {
    (advances ? move_pages<kNocIndex, true, true> : move_pages<kNocIndex, true, false>)({});
  } else {
    (advances ? move_pages<kNocIndex, false, true> : move_pages<kNocIndex, false, false>)({});
  }
}

}  // namespace

void kernel_main() { get_arg_val<uint32_t>(kNoc) == 0 ? run_on<0>() : run_on<1>(); }
