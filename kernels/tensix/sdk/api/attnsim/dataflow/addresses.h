// NoC addresses
#pragma once

#include "attnsim/core.h"

#define NUM_NOCS 2
#define NOC_UNICAST_WRITE_VC ATTNSIM_UNICAST_CHANNEL
#define NOC_MULTICAST_WRITE_VC ATTNSIM_MULTICAST_CHANNEL
#define NOC_MAX_TRANSACTION_ID 15
#ifdef ATTNSIM_BUILTIN
// Built-in kernels run on every chip, so they use a packet size that all chips allow.
#define NOC_MAX_BURST_SIZE 8192
#endif

// Both NoCs take the coordinates of NoC 0.
#define NOC_X(x) (x)
#define NOC_Y(y) (y)
#define DYNAMIC_NOC_X(noc, x) (x)
#define DYNAMIC_NOC_Y(noc, y) (y)
#define VIRTUAL_TENSIX_START_X (ATTNSIM_FIRMWARE->first_worker_x)
#define VIRTUAL_TENSIX_START_Y (ATTNSIM_FIRMWARE->first_worker_y)
#define NOC_XY_ADDR(x, y, address) attnsim_noc_address(attnsim_node(x, y), address)

namespace attnsim {

struct OwnX {
  ATTNSIM_INLINE uint8_t operator[](uint32_t noc) const { return ATTNSIM_FIRMWARE->noc_x[noc]; }
};

struct OwnY {
  ATTNSIM_INLINE uint8_t operator[](uint32_t noc) const { return ATTNSIM_FIRMWARE->noc_y[noc]; }
};

}  // namespace attnsim

inline constexpr uint8_t noc_index = NOC_INDEX;
inline constexpr attnsim::OwnX my_x;
inline constexpr attnsim::OwnY my_y;

ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t /*noc*/ = noc_index) {
  return NOC_XY_ADDR(x, y, address);
}

ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t address, uint8_t noc = noc_index) {
  return NOC_XY_ADDR(my_x[noc], my_y[noc], address);
}

template <typename Generator, typename = std::enable_if_t<std::is_class_v<Generator>>>
ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t page, const Generator& pages, uint32_t offset = 0,
                                     uint8_t noc = noc_index) {
  return pages.get_noc_addr(page, offset, noc);
}

ATTNSIM_INLINE uint64_t get_noc_multicast_addr(uint32_t start_x, uint32_t start_y, uint32_t end_x, uint32_t end_y,
                                               uint32_t address, uint8_t /*noc*/ = noc_index) {
  const uint32_t corners = attnsim_node(start_x, start_y) << 2 * ATTNSIM_NOC_NODE_BITS | attnsim_node(end_x, end_y);
  return attnsim_noc_address(corners, address);
}

template <bool kDram>
ATTNSIM_INLINE uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t noc = noc_index) {
  return attnsim_bank_address(kDram, bank, address, noc);
}
