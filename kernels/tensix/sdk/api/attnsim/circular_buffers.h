// Circular buffers
#pragma once

#include "attnsim/tiles.h"

namespace attnsim {
inline constexpr bool kConsumes = kOnDataMover || kOnUnpack;
inline constexpr bool kProduces = kOnDataMover || kOnPack;
}  // namespace attnsim

using LocalCBInterface = attnsim_cb_record;

ATTNSIM_INLINE LocalCBInterface& get_local_cb_interface(uint32_t cb) { return ATTNSIM_FIRMWARE->cb[cb]; }

ATTNSIM_INLINE void cb_reserve_back(uint32_t cb, uint32_t pages) {
  if constexpr (attnsim::kProduces) ATTNSIM_ASK2(ATTNSIM_CB_RESERVE, cb, pages);
}

ATTNSIM_INLINE void cb_push_back(uint32_t cb, uint32_t pages) {
  if constexpr (attnsim::kProduces) ATTNSIM_TRAP2(ATTNSIM_CB_PUSH, cb, pages);
}

ATTNSIM_INLINE void cb_wait_front(uint32_t cb, uint32_t pages) {
  if constexpr (attnsim::kConsumes) ATTNSIM_ASK2(ATTNSIM_CB_WAIT, cb, pages);
}

ATTNSIM_INLINE void cb_pop_front(uint32_t cb, uint32_t pages) {
  if constexpr (attnsim::kConsumes) ATTNSIM_TRAP2(ATTNSIM_CB_POP, cb, pages);
}

#ifndef COMPILE_FOR_TRISC
ATTNSIM_INLINE uint32_t get_write_ptr(uint32_t cb) { return get_local_cb_interface(cb).fifo_wr_ptr; }
ATTNSIM_INLINE uint32_t get_read_ptr(uint32_t cb) { return get_local_cb_interface(cb).fifo_rd_ptr; }

ATTNSIM_INLINE bool cb_pages_reservable_at_back(uint32_t cb, uint32_t pages) {
  return ATTNSIM_ASK2(ATTNSIM_CB_CAN_RESERVE, cb, pages) != 0;
}

ATTNSIM_INLINE bool cb_pages_available_at_front(uint32_t cb, uint32_t pages) {
  return ATTNSIM_ASK2(ATTNSIM_CB_CAN_WAIT, cb, pages) != 0;
}
#endif
