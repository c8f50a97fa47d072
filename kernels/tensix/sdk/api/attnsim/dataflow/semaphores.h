// Semaphores
#pragma once

#include "attnsim/dataflow/transfers.h"

inline constexpr uint32_t INVALID = 0;
inline constexpr uint32_t VALID = 1;

enum class ProgrammableCoreType : uint8_t { TENSIX };

template <ProgrammableCoreType kCore = ProgrammableCoreType::TENSIX>
ATTNSIM_INLINE uint32_t get_semaphore(uint32_t id) {
  return ATTNSIM_SEMAPHORE_BASE + id * ATTNSIM_SEMAPHORE_STRIDE;
}

ATTNSIM_INLINE void noc_semaphore_set(volatile uint32_t* semaphore, uint32_t value) { *semaphore = value; }

ATTNSIM_INLINE void noc_semaphore_wait(const volatile uint32_t* semaphore, uint32_t value) {
  ATTNSIM_ASK2(ATTNSIM_WAIT_EQUAL, semaphore, value);
}

ATTNSIM_INLINE void noc_semaphore_wait_min(const volatile uint32_t* semaphore, uint32_t value) {
  ATTNSIM_ASK2(ATTNSIM_WAIT_AT_LEAST, semaphore, value);
}

template <bool kPosted = false>
ATTNSIM_INLINE void noc_semaphore_inc(uint64_t target, uint32_t increment, uint8_t noc = noc_index,
                                      uint8_t channel = NOC_UNICAST_WRITE_VC) {
  const uint32_t flags = attnsim::route(noc, channel) | attnsim::posted_if(kPosted);
  ATTNSIM_TRAP4(ATTNSIM_NOC_ATOMIC, flags, attnsim::low_word(target), attnsim::high_word(target), increment);
}

ATTNSIM_INLINE void noc_semaphore_set_remote(uint32_t source, uint64_t target, uint8_t noc = noc_index) {
  attnsim::start_write<ATTNSIM_KEEPS_STATE>(attnsim::route(noc, NOC_UNICAST_WRITE_VC) | ATTNSIM_NOC_ONE_PACKET, source,
                                            target, sizeof(uint32_t));
}

template <typename... Tail>
ATTNSIM_INLINE void noc_semaphore_set_multicast(uint32_t source, uint64_t targets, uint32_t receivers,
                                                bool linked = false, Tail... noc) {
  attnsim::start_multicast<ATTNSIM_KEEPS_STATE>(attnsim::multicast_route(linked, noc...), source, targets,
                                                sizeof(uint32_t), receivers);
}

template <typename... Tail>
ATTNSIM_INLINE void noc_semaphore_set_multicast_loopback_src(uint32_t source, uint64_t targets, uint32_t receivers,
                                                             bool linked = false, Tail... noc) {
  attnsim::start_multicast<ATTNSIM_KEEPS_STATE>(attnsim::multicast_route(linked, noc...) | ATTNSIM_NOC_LOOPBACK, source,
                                                targets, sizeof(uint32_t), receivers);
}
