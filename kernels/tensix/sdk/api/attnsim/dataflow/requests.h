// The NoC traps, from which the public calls are made.
#pragma once

#include "attnsim/dataflow/addresses.h"

namespace attnsim {

inline constexpr uint32_t kAnyLength = NOC_MAX_BURST_SIZE + 1;
inline constexpr uint32_t kAllBytes = 0xF;

ATTNSIM_INLINE constexpr uint32_t flag_if(bool wanted, uint32_t flag) { return wanted ? flag : 0; }
ATTNSIM_INLINE constexpr uint32_t posted_if(bool posted) { return flag_if(posted, ATTNSIM_NOC_POSTED); }
ATTNSIM_INLINE constexpr uint32_t one_packet_if_fits(uint32_t most_bytes) {
  return flag_if(most_bytes <= NOC_MAX_BURST_SIZE, ATTNSIM_NOC_ONE_PACKET);
}
ATTNSIM_INLINE constexpr uint32_t tagged(uint32_t id) {
  return ATTNSIM_NOC_TAGGED | (id & 0xF) << ATTNSIM_NOC_TAG_SHIFT;
}
ATTNSIM_INLINE constexpr uint32_t route(uint32_t noc, uint32_t channel = ATTNSIM_UNICAST_CHANNEL) {
  return (noc & ATTNSIM_NOC_1) | (channel & 7) << ATTNSIM_NOC_CHANNEL_SHIFT;
}

/// Picks the NoC from the last arguments of a multicast call. Older versions of tt-metal put a flag for reserving the
/// path before it.
ATTNSIM_INLINE constexpr uint32_t multicast_noc(bool /*reserve_path*/ = true, uint32_t noc = noc_index) { return noc; }
template <typename Noc, typename = std::enable_if_t<!std::is_same_v<Noc, bool>>>
ATTNSIM_INLINE constexpr uint32_t multicast_noc(Noc noc) {
  return noc;
}

template <typename... Tail>
ATTNSIM_INLINE constexpr uint32_t multicast_route(bool linked, Tail... tail) {
  return route(multicast_noc(tail...), ATTNSIM_MULTICAST_CHANNEL) | flag_if(linked, ATTNSIM_NOC_LINKED);
}

ATTNSIM_INLINE void start_read(uint32_t flags, uint64_t source, uint32_t target, uint32_t bytes) {
  ATTNSIM_TRAP5(ATTNSIM_NOC_READ, flags, low_word(source), high_word(source), target, bytes);
}

template <int kVariant = 0>
ATTNSIM_INLINE void start_write(uint32_t flags, uint32_t source, uint64_t target, uint32_t bytes) {
  ATTNSIM_TRAP5(ATTNSIM_NOC_WRITE | kVariant, flags, low_word(target), high_word(target), source, bytes);
}

template <int kVariant = 0>
ATTNSIM_INLINE void start_multicast(uint32_t flags, uint32_t source, uint64_t targets, uint32_t bytes,
                                    uint32_t receivers) {
  ATTNSIM_TRAP6(ATTNSIM_NOC_MULTICAST | kVariant, flags, low_word(targets), high_word(targets), source, bytes,
                receivers);
}

ATTNSIM_INLINE void start_inline_write(uint32_t flags, uint64_t target, uint32_t value, uint32_t byte_enables) {
  ATTNSIM_TRAP5(ATTNSIM_NOC_INLINE, flags, low_word(target), high_word(target), value, byte_enables);
}

ATTNSIM_INLINE void set_state(attnsim_service service, uint32_t flags, uint64_t remote, uint32_t operand,
                              uint32_t byte_enables = kAllBytes) {
  ATTNSIM_TRAP6(ATTNSIM_NOC_SET_STATE, flags, low_word(remote), high_word(remote), operand, service, byte_enables);
}

ATTNSIM_INLINE void await_barrier(attnsim_barrier kind, uint32_t flags) {
  ATTNSIM_TRAP2(ATTNSIM_NOC_BARRIER, flags, kind);
}
ATTNSIM_INLINE bool is_done(attnsim_barrier kind, uint32_t flags) {
  return ATTNSIM_ASK2(ATTNSIM_NOC_IS_DONE, flags, kind) != 0;
}

}  // namespace attnsim
