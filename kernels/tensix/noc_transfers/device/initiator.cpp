// Moves the same bytes to or from each peer over and over, and takes one barrier at the end.
#include "attnsim/noc_transfers/arguments.h"
#include "dataflow_api.h"

namespace {

using namespace attnsim::noc_transfers;

/// Read before the zone opens, since the measured kernels have these as constants.
struct Job {
  bool stateful = get_arg_val<uint32_t>(kStateful) != 0;
  bool loopback = get_arg_val<uint32_t>(kLoopback) != 0;
  uint32_t transactions = get_arg_val<uint32_t>(kTransactions);
  uint32_t bytes = get_arg_val<uint32_t>(kBytes);
  uint32_t source = get_arg_val<uint32_t>(kSource);
  uint32_t target = get_arg_val<uint32_t>(kTarget);
  uint32_t peers = get_arg_val<uint32_t>(kPeers);
  const uint32_t* nodes = reinterpret_cast<const uint32_t*>(get_arg_addr(kFirstNode));
};

template <uint8_t kNocIndex, bool kWithState>
[[gnu::noinline]] void read_peers(const Job job) {
  DeviceZoneScopedN("transfers");
  for (const uint32_t* node = job.nodes; node != job.nodes + job.peers; ++node) {
    const uint64_t remote = attnsim_noc_address(*node, job.source);
    if (kWithState) noc_async_read_set_state(remote, kNocIndex);
    for (uint32_t left = job.transactions; left != 0; --left) {
      if (kWithState) {
        noc_async_read_with_state(job.source, job.target, job.bytes, kNocIndex);
      } else {
        noc_async_read(remote, job.target, job.bytes, kNocIndex);
      }
    }
  }
  noc_async_read_barrier(kNocIndex);
}

template <uint8_t kNocIndex, bool kWithState>
[[gnu::noinline]] void write_peers(const Job job) {
  DeviceZoneScopedN("transfers");
  for (const uint32_t* node = job.nodes; node != job.nodes + job.peers; ++node) {
    const uint64_t remote = attnsim_noc_address(*node, job.target);
    if (kWithState) noc_async_write_one_packet_set_state(remote, job.bytes, kNocIndex);
    for (uint32_t left = job.transactions; left != 0; --left) {
      if (kWithState) {
        // The free functions have no stateful write of any length.
        attnsim::start_write(attnsim::route(kNocIndex) | ATTNSIM_NOC_STATE_NODE, job.source, job.target, job.bytes);
      } else {
        noc_async_write(job.source, remote, job.bytes, kNocIndex, 0);
      }
    }
  }
  noc_async_write_barrier(kNocIndex);
}

template <uint8_t kNocIndex, bool kWithLoopback>
[[gnu::noinline]] void multicast(const Job job, bool linked) {
  const uint64_t targets = attnsim_noc_address(*job.nodes, job.target);
  const auto send = [&](bool keep_path) {
    if (kWithLoopback) {
      noc_async_write_multicast_loopback_src(job.source, targets, job.bytes, job.peers, keep_path, kNocIndex);
    } else {
      noc_async_write_multicast(job.source, targets, job.bytes, job.peers, keep_path, kNocIndex);
    }
  };
  DeviceZoneScopedN("transfers");
  for (uint32_t left = job.transactions - 1; left != 0; --left) send(linked);
  send(false);
  noc_async_write_barrier(kNocIndex);
}

template <uint8_t kNocIndex>
void run_on() {
  const Job job;
  const uint32_t operation = get_arg_val<uint32_t>(kOperation);
  if (operation == kRead) {
    (job.stateful ? read_peers<kNocIndex, true> : read_peers<kNocIndex, false>)(job);
  } else if (operation == kWrite) {
    (job.stateful ? write_peers<kNocIndex, true> : write_peers<kNocIndex, false>)(job);
  } else {
    (job.loopback ? multicast<kNocIndex, true> : multicast<kNocIndex, false>)(job, operation == kLinkedMulticast);
  }
}

}  // namespace

void kernel_main() { get_arg_val<uint32_t>(kNoc) == 0 ? run_on<0>() : run_on<1>(); }
