// Device code: tiles that are interleaved over the DRAM banks or over the L1 of all cores, as an argument says.
#pragma once

#include "dataflow_api.h"

namespace attnsim {

struct InterleavedTiles {
  uint32_t address;
  uint32_t page_size;  ///< A multiple of either memory's alignment, as that of every tile is.
  bool in_l1;

  ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t tile, uint32_t offset = 0, uint8_t noc = noc_index) const {
    return attnsim_page_address(!in_l1, address + offset, page_size, tile, noc);
  }
};

}  // namespace attnsim
