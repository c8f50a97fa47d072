// Barriers
#pragma once

#include "attnsim/dataflow/requests.h"

ATTNSIM_INLINE void noc_async_read_barrier(uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_READS_LANDED, attnsim::route(noc));
}

ATTNSIM_INLINE void noc_async_write_barrier(uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_WRITES_ACKED, attnsim::route(noc));
}

ATTNSIM_INLINE void noc_async_writes_flushed(uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_WRITES_SENT, attnsim::route(noc));
}

ATTNSIM_INLINE void noc_async_posted_writes_flushed(uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_POSTED_SENT, attnsim::route(noc));
}

ATTNSIM_INLINE void noc_async_atomic_barrier(uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_ATOMICS_ACKED, attnsim::route(noc));
}

ATTNSIM_INLINE void noc_async_full_barrier(uint8_t noc = noc_index) {
  noc_async_read_barrier(noc);
  noc_async_writes_flushed(noc);
  noc_async_write_barrier(noc);
  noc_async_atomic_barrier(noc);
  noc_async_posted_writes_flushed(noc);
}

ATTNSIM_INLINE void noc_async_read_barrier_with_trid(uint32_t id, uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_READS_LANDED, attnsim::route(noc) | attnsim::tagged(id));
}

ATTNSIM_INLINE void noc_async_write_barrier_with_trid(uint32_t id, uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_WRITES_ACKED, attnsim::route(noc) | attnsim::tagged(id));
}

ATTNSIM_INLINE void noc_async_write_flushed_with_trid(uint32_t id, uint8_t noc = noc_index) {
  attnsim::await_barrier(ATTNSIM_WRITES_SENT, attnsim::route(noc) | attnsim::tagged(id));
}

ATTNSIM_INLINE bool ncrisc_noc_reads_flushed(uint32_t noc) {
  return attnsim::is_done(ATTNSIM_READS_LANDED, attnsim::route(noc));
}

ATTNSIM_INLINE bool ncrisc_noc_nonposted_writes_sent(uint32_t noc) {
  return attnsim::is_done(ATTNSIM_WRITES_SENT, attnsim::route(noc));
}

ATTNSIM_INLINE bool ncrisc_noc_nonposted_writes_flushed(uint32_t noc) {
  return attnsim::is_done(ATTNSIM_WRITES_ACKED, attnsim::route(noc));
}

ATTNSIM_INLINE bool ncrisc_noc_read_with_transaction_id_flushed(uint32_t noc, uint32_t id) {
  return attnsim::is_done(ATTNSIM_READS_LANDED, attnsim::route(noc) | attnsim::tagged(id));
}

ATTNSIM_INLINE bool ncrisc_noc_nonposted_write_with_transaction_id_sent(uint32_t noc, uint32_t id) {
  return attnsim::is_done(ATTNSIM_WRITES_SENT, attnsim::route(noc) | attnsim::tagged(id));
}

ATTNSIM_INLINE bool ncrisc_noc_nonposted_write_with_transaction_id_flushed(uint32_t noc, uint32_t id) {
  return attnsim::is_done(ATTNSIM_WRITES_ACKED, attnsim::route(noc) | attnsim::tagged(id));
}
