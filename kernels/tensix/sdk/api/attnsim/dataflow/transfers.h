// Reads, writes and multicasts
#pragma once

#include "attnsim/dataflow/requests.h"

enum class InlineWriteDst : uint8_t { DEFAULT, L1, REG };

template <uint32_t kMostBytes = attnsim::kAnyLength, bool kTraced = true>
ATTNSIM_INLINE void noc_async_read(uint64_t source, uint32_t target, uint32_t bytes, uint8_t noc = noc_index,
                                   uint32_t channel = NOC_UNICAST_WRITE_VC) {
  attnsim::start_read(attnsim::route(noc, channel) | attnsim::one_packet_if_fits(kMostBytes), source, target, bytes);
}

template <bool kTraced = true>
ATTNSIM_INLINE void noc_async_read_one_packet(uint64_t source, uint32_t target, uint32_t bytes, uint8_t noc = noc_index,
                                              uint32_t channel = NOC_UNICAST_WRITE_VC) {
  noc_async_read<NOC_MAX_BURST_SIZE>(source, target, bytes, noc, channel);
}

template <uint32_t kMostBytes = attnsim::kAnyLength, bool kTraced = true, bool kPosted = false>
ATTNSIM_INLINE void noc_async_write(uint32_t source, uint64_t target, uint32_t bytes, uint8_t noc = noc_index,
                                    uint32_t channel = NOC_UNICAST_WRITE_VC) {
  constexpr uint32_t kFlags = attnsim::one_packet_if_fits(kMostBytes) | attnsim::posted_if(kPosted);
  attnsim::start_write(attnsim::route(noc, channel) | kFlags, source, target, bytes);
}

template <bool kTraced = true, bool kPosted = false>
ATTNSIM_INLINE void noc_async_write_one_packet(uint32_t source, uint64_t target, uint32_t bytes,
                                               uint8_t noc = noc_index, uint32_t channel = NOC_UNICAST_WRITE_VC) {
  noc_async_write<NOC_MAX_BURST_SIZE, kTraced, kPosted>(source, target, bytes, noc, channel);
}

template <uint32_t kMostBytes = attnsim::kAnyLength, typename... Tail>
ATTNSIM_INLINE void noc_async_write_multicast(uint32_t source, uint64_t targets, uint32_t bytes, uint32_t receivers,
                                              bool linked = false, Tail... noc) {
  const uint32_t flags = attnsim::multicast_route(linked, noc...) | attnsim::one_packet_if_fits(kMostBytes);
  attnsim::start_multicast(flags, source, targets, bytes, receivers);
}

template <bool kTraced = true, typename... Tail>
ATTNSIM_INLINE void noc_async_write_multicast_one_packet(uint32_t source, uint64_t targets, uint32_t bytes,
                                                         uint32_t receivers, bool linked = false, Tail... noc) {
  noc_async_write_multicast<NOC_MAX_BURST_SIZE>(source, targets, bytes, receivers, linked, noc...);
}

template <typename... Tail>
ATTNSIM_INLINE void noc_async_write_multicast_loopback_src(uint32_t source, uint64_t targets, uint32_t bytes,
                                                           uint32_t receivers, bool linked = false, Tail... noc) {
  const uint32_t flags = attnsim::multicast_route(linked, noc...) | ATTNSIM_NOC_LOOPBACK;
  attnsim::start_multicast(flags, source, targets, bytes, receivers);
}

/// The first template argument was a bool before it became an InlineWriteDst.
template <auto kTargetKind = InlineWriteDst::DEFAULT, bool kPosted = false, bool kFlush = true>
ATTNSIM_INLINE void noc_inline_dw_write(uint64_t target, uint32_t value, uint8_t byte_enables = attnsim::kAllBytes,
                                        uint8_t noc = noc_index, uint8_t channel = NOC_UNICAST_WRITE_VC) {
  attnsim::start_inline_write(attnsim::route(noc, channel) | attnsim::posted_if(kPosted), target, value, byte_enables);
}
