// The run-time arguments of dram_transfers, for the host and the device.
#pragma once

#include <cstdint>

namespace attnsim::dram_transfers {

enum Argument : std::uint8_t {
  kWrites,
  kNoc,
  kRoundRobin,
  kTransactions,
  kBytes,
  kLocal,
  kPages,
  kBanks,
  kCores,
  kMeetingNode,
  kFirstBank,
  kArguments
};

/// The counter on the meeting core, and each core's copy of it.
enum Semaphore : std::uint8_t { kArrived, kSeen };

}  // namespace attnsim::dram_transfers
