/* An attention descriptor's parameters, and what follows from them, in C99. */
#pragma once

#include "resident_queue_protocol.h"

typedef struct fta_shape {
  uint32_t q_rows; /* query heads; 1 in chunk mode */
  uint32_t dim_tiles;
  uint32_t block_tiles;
  uint32_t blocks;
  uint32_t padded_tiles;
  uint32_t kv_positions;
  uint32_t query_row; /* of the first query, in its activation tile */
  uint32_t positions; /* queries */
  uint32_t flags;
} fta_shape;

ATTNSIM_INLINE fta_shape fta_decode(const volatile uint32_t* parameters) {
  fta_shape shape;
  shape.q_rows = parameters[kAttnQRows];
  shape.dim_tiles = parameters[kAttnDimTiles];
  shape.block_tiles = parameters[kAttnBlockTiles];
  shape.blocks = parameters[kAttnBlocks];
  shape.padded_tiles = shape.blocks * shape.block_tiles;
  shape.kv_positions = parameters[kAttnKvPositions];
  shape.query_row = parameters[kAttnQueryRow];
  shape.positions = parameters[kAttnPositions];
  shape.flags = parameters[kAttnFlags];
  return shape;
}

ATTNSIM_INLINE uint32_t fta_coord_x(uint32_t coord) { return coord & 0xFFFF; }
ATTNSIM_INLINE uint32_t fta_coord_y(uint32_t coord) { return coord >> 16; }
ATTNSIM_INLINE bool fta_is_chunk(const fta_shape* shape) { return (shape->flags & kAttnFlagChunk) != 0; }
ATTNSIM_INLINE bool fta_length_is_issuable(uint32_t bytes) { return bytes != 0; }

ATTNSIM_INLINE bool fta_shape_valid(const fta_shape* shape) {
  const bool rows_fit = shape->q_rows - 1 < 32 && shape->positions - 1 < 32 && shape->q_rows * shape->positions <= 32 &&
                        shape->query_row + shape->positions <= 32;
  return rows_fit && shape->dim_tiles != 0 && shape->kv_positions != 0 &&
         (shape->kv_positions - 1) / 32 < shape->padded_tiles;
}

/* A block must land exactly on the buffer's limit, and the descriptor must leave the pointer where it found it. */
ATTNSIM_INLINE bool fta_laps_exactly(uint32_t cb, const fta_shape* shape) {
  const uint32_t pages = ft_tensix_cb(cb)->fifo_num_pages;
  return pages != 0 && pages % (shape->block_tiles * shape->dim_tiles) == 0 &&
         shape->padded_tiles * shape->dim_tiles % pages == 0;
}

/* Whether the staged buffers can serve the shape. Every processor comes to the same answer. */
ATTNSIM_INLINE bool fta_can_be_served(const fta_shape* shape) {
  const uint32_t staged_rows = fta_is_chunk(shape) ? 0 : shape->q_rows;
  return fta_shape_valid(shape) && ft_tensix_cb(kAttnCbQ)->fifo_num_pages == shape->dim_tiles &&
         ft_tensix_cb(kAttnCbQStage)->fifo_num_pages >= staged_rows * shape->dim_tiles &&
         fta_laps_exactly(kAttnCbK, shape) && fta_laps_exactly(kAttnCbV, shape);
}

/* The constant tile that masks the last live tile of keys. */
ATTNSIM_INLINE uint32_t fta_tail_slot_source_tile(const fta_shape* shape) {
  return (shape->flags & kAttnFlagCausal) != 0 ? (uint32_t)kAttnConstCausalTile
                                               : kAttnConstTailTiles + shape->kv_positions % 32;
}

/* A tile's row is two face rows: its left half and its right half. */
ATTNSIM_INLINE uint32_t fta_chunk_bytes(uint32_t tile_bytes) { return tile_bytes / 64; }
ATTNSIM_INLINE uint32_t fta_chunk_offset(uint32_t row, uint32_t half, uint32_t tile_bytes) {
  return (row / 16 * 32 + half * 16 + row % 16) * fta_chunk_bytes(tile_bytes);
}

ATTNSIM_INLINE void fta_copy_words(uint32_t* target, const uint32_t* source, uint32_t words) {
  for (uint32_t i = 0; i < words; ++i) ((volatile uint32_t*)target)[i] = source[i];
}
