/* The data-movement API for C99 kernels, under the names that Foundry's kernels call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "attnsim/trap.h"

#ifndef __cplusplus
#define ft_tensix_compile_time_arg(index) (((const uint32_t[]){KERNEL_COMPILE_TIME_ARGS})[index])
#endif

#ifdef NOC_INDEX
enum { kFtNoc = NOC_INDEX };
#else
enum { kFtNoc = 0 }; /* A compute thread shares the queue's helpers, and has no NoC. */
#endif
enum { kFtNocFlags = kFtNoc | 1 << ATTNSIM_NOC_CHANNEL_SHIFT };

ATTNSIM_INLINE uint32_t ft_tensix_runtime_arg(uint32_t index) {
  return ((const uint32_t*)(uintptr_t)ATTNSIM_FIRMWARE->arguments)[index];
}

ATTNSIM_INLINE struct attnsim_cb_record* ft_tensix_cb(uint32_t cb) { return &ATTNSIM_FIRMWARE->cb[cb]; }
ATTNSIM_INLINE uint32_t ft_tensix_cb_write_pointer(uint32_t cb) { return ft_tensix_cb(cb)->fifo_wr_ptr; }
ATTNSIM_INLINE uint32_t ft_tensix_cb_read_pointer(uint32_t cb) { return ft_tensix_cb(cb)->fifo_rd_ptr; }
ATTNSIM_INLINE void ft_tensix_cb_reserve_back(uint32_t cb, uint32_t pages) {
  ATTNSIM_ASK2(ATTNSIM_CB_RESERVE, cb, pages);
}
ATTNSIM_INLINE void ft_tensix_cb_push_back(uint32_t cb, uint32_t pages) { ATTNSIM_TRAP2(ATTNSIM_CB_PUSH, cb, pages); }
ATTNSIM_INLINE void ft_tensix_cb_wait_front(uint32_t cb, uint32_t pages) { ATTNSIM_ASK2(ATTNSIM_CB_WAIT, cb, pages); }
ATTNSIM_INLINE void ft_tensix_cb_pop_front(uint32_t cb, uint32_t pages) { ATTNSIM_TRAP2(ATTNSIM_CB_POP, cb, pages); }

ATTNSIM_INLINE uint64_t ft_tensix_noc_address(uint32_t x, uint32_t y, uint32_t address) {
  return (uint64_t)(y << ATTNSIM_NOC_NODE_BITS | x) << ATTNSIM_NOC_LOCAL_BITS | address;
}

ATTNSIM_INLINE void ft_tensix_noc_read(uint64_t source, uint32_t local, uint32_t bytes) {
  ATTNSIM_TRAP5(ATTNSIM_NOC_READ, kFtNocFlags, (uint32_t)source, (uint32_t)(source >> 32), local, bytes);
}

ATTNSIM_INLINE void ft_tensix_noc_write(uint32_t local, uint64_t target, uint32_t bytes) {
  ATTNSIM_TRAP5(ATTNSIM_NOC_WRITE, kFtNocFlags, (uint32_t)target, (uint32_t)(target >> 32), local, bytes);
}

ATTNSIM_INLINE void ft_tensix_noc_read_barrier(void) {
  ATTNSIM_TRAP2(ATTNSIM_NOC_BARRIER, kFtNocFlags, ATTNSIM_READS_LANDED);
}
ATTNSIM_INLINE void ft_tensix_noc_write_barrier(void) {
  ATTNSIM_TRAP2(ATTNSIM_NOC_BARRIER, kFtNocFlags, ATTNSIM_WRITES_ACKED);
}
