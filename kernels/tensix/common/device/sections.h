// Device code: the end of a Dst section.
#pragma once

#include "attnsim/compute.h"

namespace attention {

/// Hands over the Dst section, and packs its first `tiles` slots into pages already reserved.
inline void pack_reserved(uint32_t cb, uint32_t tiles) {
  tile_regs_commit();
  tile_regs_wait();
  for (uint32_t slot = 0; slot < tiles; ++slot) pack_tile(slot, cb);
  tile_regs_release();
  cb_push_back(cb, tiles);
}

inline void pack_section(uint32_t cb, uint32_t tiles) {
  cb_reserve_back(cb, tiles);
  pack_reserved(cb, tiles);
}

}  // namespace attention
