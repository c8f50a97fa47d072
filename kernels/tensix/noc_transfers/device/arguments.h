// The run-time arguments of noc_transfers, for the host and the device.
#pragma once

#include <cstdint>

namespace attnsim::noc_transfers {

enum Operation : std::uint8_t { kRead, kWrite, kMulticast, kLinkedMulticast };

/// `kPeers` nodes follow, or for a multicast its two corners in one word.
enum Argument : std::uint8_t {
  kOperation,
  kNoc,
  kStateful,
  kLoopback,
  kTransactions,
  kBytes,
  kSource,
  kTarget,
  kPeers,
  kFirstNode
};

}  // namespace attnsim::noc_transfers
