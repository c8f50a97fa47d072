// Dst and the packer
#pragma once

#include "attnsim/compute_extras.h"

// Built-in kernels lack these constants, since each is one binary for all settings.
#ifndef ATTNSIM_BUILTIN
inline constexpr bool DST_ACCUM_MODE = ATTNSIM_FP32_DST;
inline constexpr bool APPROX = ATTNSIM_MATH_APPROX;
inline constexpr int MATH_FIDELITY = ATTNSIM_FIDELITY;
#endif

namespace tt {
enum DstMode : uint8_t { Full, Half, Tile };
}  // namespace tt

namespace ckernel {

ATTNSIM_INLINE void tile_regs_acquire() {
  if constexpr (attnsim::kOnMath) ATTNSIM_TRAP0(ATTNSIM_DST_ACQUIRE);
}

ATTNSIM_INLINE void tile_regs_commit() {
  if constexpr (attnsim::kOnMath) ATTNSIM_TRAP0(ATTNSIM_DST_COMMIT);
}

ATTNSIM_INLINE void tile_regs_wait() {
  if constexpr (attnsim::kOnPack) ATTNSIM_TRAP0(ATTNSIM_DST_WAIT);
}

ATTNSIM_INLINE void tile_regs_release() {
  if constexpr (attnsim::kOnPack) ATTNSIM_TRAP0(ATTNSIM_DST_RELEASE);
}

ATTNSIM_INLINE void acquire_dst(tt::DstMode /*mode*/ = tt::Half) {
  tile_regs_acquire();
  tile_regs_wait();
}

ATTNSIM_INLINE void release_dst(tt::DstMode /*mode*/ = tt::Half) {
  tile_regs_commit();
  tile_regs_release();
}

template <bool kIndexed = false>
ATTNSIM_INLINE void pack_tile(uint32_t slot, uint32_t cb, uint32_t tile = 0) {
  if constexpr (attnsim::kOnPack) ATTNSIM_TRAP3(ATTNSIM_PACK, slot, cb, kIndexed ? tile : ATTNSIM_NEXT_TILE);
}

ATTNSIM_INLINE void pack_tile_block(uint32_t first_slot, uint32_t cb, uint32_t tiles) {
  for (uint32_t i = 0; i < tiles; ++i) pack_tile(first_slot + i, cb);
}

ATTNSIM_INLINE void matmul_pack_tile(uint32_t first_slot, uint32_t cb, uint32_t tiles) {
  pack_tile_block(first_slot, cb, tiles);
}

ATTNSIM_INLINE void pack_reconfig_l1_acc(uint32_t enable) { attnsim::set_packer(ATTNSIM_PACKER_ACCUMULATE, enable); }
ATTNSIM_INLINE void llk_pack_reconfig_l1_acc(uint32_t enable) { pack_reconfig_l1_acc(enable); }

}  // namespace ckernel
