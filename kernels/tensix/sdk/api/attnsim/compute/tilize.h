// Rows to tiles and back
#pragma once

#include "attnsim/compute/copy.h"
#include "attnsim/compute/registers.h"

namespace attnsim {

/// Packs a Dst slot row by row, for a tile that the unpacker has already untilized.
ATTNSIM_INLINE void pack_rows(uint32_t slot, uint32_t cb, uint32_t tile, uint32_t tiles_across) {
  if constexpr (kOnPack) ATTNSIM_TRAP4(ATTNSIM_PACK_ROWS, slot, cb, tile, tiles_across);
}

ATTNSIM_INLINE void pack_untilizing(uint32_t slot, uint32_t cb, uint32_t tile, uint32_t tiles_across) {
  if constexpr (kOnPack) ATTNSIM_TRAP5(ATTNSIM_PACK_ROWS, slot, cb, tile, tiles_across, 1);
}

}  // namespace attnsim

// The full init calls set the formats, as they did until 2025. Later kernels have already set the same ones.
namespace ckernel {

ATTNSIM_INLINE void tilize_init_short(uint32_t /*in*/, uint32_t tiles, uint32_t /*out*/ = tt::c_16) {
  attnsim::set_mode(ATTNSIM_MODE_TILIZE, ATTNSIM_OP_NEEDS_UNINIT | tiles << ATTNSIM_OP_WIDTH_SHIFT);
}

ATTNSIM_INLINE void tilize_init_short_with_dt(uint32_t before, uint32_t in, uint32_t tiles, uint32_t out = tt::c_16) {
  reconfig_data_format_srca(before, in);
  tilize_init_short(in, tiles, out);
}

ATTNSIM_INLINE void tilize_init(uint32_t in, uint32_t tiles, uint32_t out = tt::c_16) {
  attnsim::configure<ATTNSIM_SRC_A>(in);
  attnsim::configure<ATTNSIM_PACKER>(out);
  tilize_init_short(in, tiles, out);
}

ATTNSIM_INLINE void tilize_block(uint32_t in, uint32_t tiles, uint32_t out, uint32_t first_in = 0,
                                 uint32_t first_out = ATTNSIM_NEXT_TILE) {
  for (uint32_t i = 0; i < tiles; ++i) {
    acquire_dst();
    if constexpr (attnsim::kFeedsMatrixUnit) ATTNSIM_TRAP4(ATTNSIM_TILIZE, tiles, in, first_in + i, 0);
    pack_tile<true>(0, out, first_out == ATTNSIM_NEXT_TILE ? first_out : first_out + i);
    release_dst();
  }
}

ATTNSIM_INLINE void tilize_uninit(uint32_t /*in*/, uint32_t /*out*/ = tt::c_16) {
  attnsim::set_mode(ATTNSIM_MODE_NONE);
}

ATTNSIM_INLINE void tilize_uninit_with_dt(uint32_t in, uint32_t next, uint32_t out = tt::c_16) {
  tilize_uninit(in, out);
  reconfig_data_format_srca(in, next);
}

ATTNSIM_INLINE void untilize_init_short(uint32_t /*in*/) {
  attnsim::set_mode(ATTNSIM_MODE_COPY, ATTNSIM_OP_NEEDS_UNINIT);
}

ATTNSIM_INLINE void untilize_init(uint32_t in, uint32_t out = ATTNSIM_NO_CB) {
  attnsim::configure<ATTNSIM_SRC_A>(in);
  if (out != ATTNSIM_NO_CB) attnsim::configure<ATTNSIM_PACKER>(out);
  untilize_init_short(in);
}

template <uint32_t kTilesPerSection = 1>
ATTNSIM_INLINE void untilize_block(uint32_t in, uint32_t tiles, uint32_t out) {
  for (uint32_t first = 0; first < tiles; first += kTilesPerSection) {
    acquire_dst();
    for (uint32_t slot = 0; slot < kTilesPerSection; ++slot) {
      copy_tile(in, first + slot, slot);
      attnsim::pack_rows(slot, out, first + slot, tiles);
    }
    release_dst();
  }
}

ATTNSIM_INLINE void untilize_uninit(uint32_t /*in*/) { attnsim::set_mode(ATTNSIM_MODE_NONE); }

template <uint32_t kBlockColumns = 8, uint32_t kColumns = kBlockColumns>
ATTNSIM_INLINE void pack_untilize_init_short(uint32_t in, uint32_t /*out*/) {
  copy_tile_init(in);
  attnsim::set_packer(ATTNSIM_PACKER_UNTILIZE, 1);
}

template <uint32_t kBlockColumns = 8, uint32_t kColumns = kBlockColumns>
ATTNSIM_INLINE void pack_untilize_init(uint32_t in, uint32_t out) {
  attnsim::configure<ATTNSIM_SRC_A>(in);
  pack_reconfig_data_format(out);
  pack_untilize_init_short<kBlockColumns, kColumns>(in, out);
}

template <uint32_t kBlockColumns = 8, uint32_t kColumns = kBlockColumns>
ATTNSIM_INLINE void pack_untilize_dest_init(uint32_t out) {
  pack_reconfig_data_format(out);
  attnsim::set_packer(ATTNSIM_PACKER_UNTILIZE, 1);
}

/// Packs `rows` rows of tiles from Dst, as the given block of columns of a wider matrix.
template <uint32_t kBlockColumns = 8, uint32_t kColumns = kBlockColumns>
ATTNSIM_INLINE void pack_untilize_dest(uint32_t out, uint32_t rows = 1, uint32_t block = 0) {
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t column = 0; column < kBlockColumns; ++column) {
      attnsim::pack_untilizing(row * kBlockColumns + column, out, row * kColumns + block * kBlockColumns + column,
                               kColumns);
    }
  }
}

template <uint32_t kBlockColumns = 8, uint32_t kColumns = kBlockColumns>
ATTNSIM_INLINE void pack_untilize_block(uint32_t in, uint32_t rows, uint32_t out, uint32_t block = 0) {
  for (uint32_t row = 0; row < rows; ++row) {
    acquire_dst();
    for (uint32_t column = 0; column < kBlockColumns; ++column) {
      copy_tile(in, row * kBlockColumns + column, column);
      attnsim::pack_untilizing(column, out, row * kColumns + block * kBlockColumns + column, kColumns);
    }
    release_dst();
  }
}

ATTNSIM_INLINE void pack_untilize_uninit(uint32_t /*out*/ = tt::c_16) {
  attnsim::set_packer(ATTNSIM_PACKER_UNTILIZE, 0);
}

}  // namespace ckernel
