// Device code: makes a flash kernel's constant tiles, and stores its output.
#pragma once

#include "attnsim/common/flash_jobs.h"
#include "attnsim/common/flash_masks.h"
#include "dataflow_api.h"

namespace flash {

constexpr uint32_t kBf16One = 0x3F80;
/// About -1e30. Infinity would make NaN of a row that sees nothing in a block.
constexpr uint32_t kBf16Hidden = 0xF14A;
constexpr uint32_t kFaceRowWords = 8;

inline volatile uint32_t* reserved_tile(Cb cb, uint32_t tile) {
  return reinterpret_cast<volatile uint32_t*>(get_write_ptr(cb) + tile * get_tile_size(cb));
}

inline void fill_reserved_tile(Cb cb, uint32_t tile, uint32_t value) {
  volatile uint32_t* words = reserved_tile(cb, tile);
  for (const volatile uint32_t* end = words + get_tile_size(cb) / 4; words != end; ++words)
    *words = value << 16 | value;
}

ATTNSIM_INLINE void make_ones() {
  cb_reserve_back(kOnes, 1);
  fill_reserved_tile(kOnes, 0, kBf16One);
  cb_push_back(kOnes, 1);
}

struct TokenToARow {
  uint32_t operator()(uint32_t row) const { return row; }
};

/// `token_of(row)` is how many tokens that row's query comes after the job's first.
template <typename TokenOf = TokenToARow>
inline void draw_edge(const Edge& edge, TokenOf token_of = {}) {
  static constexpr uint32_t kPairs[] = {0, kBf16Hidden, kBf16Hidden << 16, kBf16Hidden << 16 | kBf16Hidden};
  for (uint32_t tile = 0; tile < edge.tiles_crossed(); ++tile) {
    volatile uint32_t* words = reserved_tile(kMasks, edge.crossed + tile);
    for (uint32_t line = 0; line < 16 * get_tile_num_faces(kMasks); ++line, words += kFaceRowWords) {
      const uint32_t row = line / 32 * 16 + line % 16;
      const auto before = static_cast<int32_t>(edge.phase() + edge.slope * token_of(row) - 32 * tile - (line & 16));
      const uint32_t after_bits = ~0U << std::min<int32_t>(std::max<int32_t>(before, 0), 16);
      const uint32_t hidden_bits = edge.after == kHidden ? after_bits : ~after_bits;
      for (uint32_t word = 0; word < kFaceRowWords; ++word) words[word] = kPairs[hidden_bits >> 2 * word & 3];
    }
  }
}

template <typename TokenOf = TokenToARow>
inline void make_masks(const Shape& shape, const Job& job, TokenOf token_of = {}) {
  cb_reserve_back(kMasks, kMaskTiles);
  fill_reserved_tile(kMasks, kVisible, 0);
  fill_reserved_tile(kMasks, kHidden, kBf16Hidden);
  draw_edge(end_edge(shape, job), token_of);
  if (shape.windowed != 0) draw_edge(start_edge(shape, job), token_of);
  cb_push_back(kMasks, kMaskTiles);
}

/// Stores the next group of rows of kOut, from that row of the output on.
inline void write_tiles(const Shape& shape, uint32_t first_row) {
  const uint32_t tiles = shape.group_rows * shape.value_tiles;
  const InterleavedAddrGen<true> out = {shape.out_address, get_tile_size(kOut)};
  cb_wait_front(kOut, tiles);
  for (uint32_t tile = 0; tile < tiles; ++tile)
    noc_async_write_page(first_row * shape.value_tiles + tile, out, get_read_ptr(kOut) + tile * out.page_size);
  noc_async_write_barrier();
  cb_pop_front(kOut, tiles);
}

/// Runs a core's jobs. `deliver(shape, job)` takes each result away.
template <typename Deliver>
void write_jobs(Deliver deliver) {
  const Shape shape = load_shape();
  make_ones();
  for_each_job([&](const Job& job, bool /*first*/) {
    if (job.new_masks != 0) make_masks(shape, job);
    deliver(shape, job);
  });
}

/// Fetches the sinks of the next group of rows, from that row of the queries on.
inline void read_sinks(const Shape& shape, const Extras& extras, uint32_t first_row) {
  const InterleavedAddrGen<true> sinks = {extras.sink_address, get_tile_size(kSinks)};
  cb_reserve_back(kSinks, shape.group_rows);
  for (uint32_t row = 0; row < shape.group_rows; ++row)
    noc_async_read_page(first_row + row, sinks, get_write_ptr(kSinks) + row * sinks.page_size);
  noc_async_read_barrier();
  cb_push_back(kSinks, shape.group_rows);
}

}  // namespace flash
