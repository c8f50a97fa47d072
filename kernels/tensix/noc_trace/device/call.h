// One entry of a call list, for the host and the device.
#pragma once

#include <cstdint>

namespace attnsim::noc_trace {

enum Action : std::uint8_t {
  kRead,
  kWrite,
  kMulticast,
  kIncrement,
  kInlineWrite,
  kReadBarrier,
  kWriteBarrier,
  kWriteFlush,
  kAtomicBarrier,
  kFullBarrier,
  kNothing,
};

struct Call {
  std::uint32_t gap;  ///< Since the call before it was due, or since that one returned if it `restarts_clock`.
  std::uint32_t action;
  std::uint32_t noc;
  std::uint32_t channel;
  std::uint32_t nodes;  ///< One, or the two corners of a multicast.
  std::uint32_t address;
  std::uint32_t bytes;
  std::uint32_t receivers;
  std::uint32_t restarts_clock;
};

}  // namespace attnsim::noc_trace
