// Device code: fetches a flash kernel's queries, and its keys and values block by block.
#pragma once

#include "attnsim/common/flash_jobs.h"
#include "dataflow_api.h"

namespace flash {

/// Takes a barrier after so many transfers, so that no core floods the banks.
class Throttle {
 public:
  Throttle(const Shape& shape, uint32_t tile_bytes) : limit_(std::max<uint32_t>(shape.barrier_bytes / tile_bytes, 1)) {}

  bool is_due() {
    if (++in_flight_ < limit_) return false;
    in_flight_ = 0;
    return true;
  }

 private:
  uint32_t limit_;
  uint32_t in_flight_ = 0;
};

class Reader {
 public:
  explicit Reader(const Shape& shape) : shape_(shape), tile_bytes_(get_tile_size(kKeys)) {}

  void begin(const Job& job) const {
    if (job.new_queries != 0) read_queries(job.query_row);
    if (job.new_sequence != 0 && shape_.page_tiles != 0) {
      const InterleavedAddrGen<true> tables = {shape_.table_address, shape_.table_bytes};
      noc_async_read_page(job.sequence, tables, get_write_ptr(kPageTable));
      noc_async_read_barrier();
    }
  }

  uint32_t block_pages(Cb cb) const { return shape_.block_tiles * width_of(cb); }

  bool copies_locally(Cb cb) const { return cb == kValues && shape_.values_are_keys != 0; }
  /// For keys that come into the reserved pages in another way than by `fetch`.
  void note_keys() { last_keys_ = get_write_ptr(kKeys); }

  /// Fills reserved pages of kKeys or kValues. The keys come first.
  void fetch(Cb cb, const Job& job, uint32_t block) {
    if (cb == kKeys) last_keys_ = get_write_ptr(kKeys);
    if (cb == kValues && shape_.values_are_keys != 0) {
      copy_values_from_keys();
    } else if (shape_.run_tiles != 0) {
      read_runs(cb, job, block * shape_.block_tiles);
    } else {
      read_tiles(cb, job, block * shape_.block_tiles);
    }
    noc_async_read_barrier();
  }

 private:
  uint32_t width_of(Cb cb) const { return cb == kKeys ? shape_.dim_tiles : shape_.value_tiles; }
  uint32_t address_of(Cb cb) const { return cb == kKeys ? shape_.key_address : shape_.value_address; }

  void read_queries(uint32_t first_row) const {
    const uint32_t tiles = shape_.rows * shape_.dim_tiles;
    const uint32_t bytes = get_tile_size(kQueries);
    cb_reserve_back(kQueries, tiles);
    const uint32_t target = get_write_ptr(kQueries);
    if (shape_.queries_in_l1 != 0) {
      noc_async_read_page(first_row, InterleavedAddrGen<false>{shape_.query_address, tiles * bytes}, target);
    } else {
      const InterleavedAddrGen<true> queries = {shape_.query_address, bytes};
      Throttle throttle(shape_, bytes);
      for (uint32_t tile = 0; tile < tiles; ++tile) {
        noc_async_read_page(first_row * shape_.dim_tiles + tile, queries, target + tile * bytes);
        if (throttle.is_due()) noc_async_read_barrier();
      }
    }
    noc_async_read_barrier();
    cb_push_back(kQueries, tiles);
  }

  /// The row of tiles in the cache that holds a tile of positions.
  uint32_t cache_row(const Job& job, uint32_t position) const {
    if (shape_.page_tiles == 0) return job.cache_head + position;
    const auto* table = reinterpret_cast<const volatile uint32_t*>(get_write_ptr(kPageTable));
    const uint32_t page = table[position / shape_.page_tiles];
    return (page * shape_.kv_heads + job.cache_head) * shape_.page_tiles + position % shape_.page_tiles;
  }

  /// Keys are laid down column by column, so that one matmul call covers several tiles of positions.
  void read_tiles(Cb cb, const Job& job, uint32_t first_position) const {
    const InterleavedAddrGen<true> cache = {address_of(cb), tile_bytes_};
    const uint32_t width = width_of(cb);
    const uint32_t row_step = (cb == kKeys ? 1 : width) * tile_bytes_;
    const uint32_t column_step = (cb == kKeys ? shape_.block_tiles : 1) * tile_bytes_;
    Throttle throttle(shape_, tile_bytes_);
    for (uint32_t row = 0; row < shape_.block_tiles; ++row) {
      const uint32_t first_tile = cache_row(job, first_position + row) * width;
      uint32_t target = get_write_ptr(cb) + row * row_step;
      for (uint32_t column = 0; column < width; ++column, target += column_step) {
        noc_async_read_one_packet(cache.get_noc_addr(first_tile + column), target, cache.page_size);
        if (throttle.is_due()) noc_async_read_barrier();
      }
    }
  }

  void read_runs(Cb cb, const Job& job, uint32_t first_position) const {
    const uint32_t row_bytes = width_of(cb) * tile_bytes_;
    const InterleavedAddrGen<true> cache = {address_of(cb), shape_.run_tiles * row_bytes};
    for (uint32_t done = 0; done < shape_.block_tiles;) {
      const uint32_t row = cache_row(job, first_position + done);
      const uint32_t within = row % shape_.run_tiles;
      const uint32_t rows = std::min(shape_.run_tiles - within, shape_.block_tiles - done);
      noc_async_read(cache.get_noc_addr(row / shape_.run_tiles, within * row_bytes),
                     get_write_ptr(cb) + done * row_bytes, rows * row_bytes);
      done += rows;
    }
  }

  void copy_values_from_keys() const {
    const bool by_column = shape_.run_tiles == 0;
    const uint32_t row_step = (by_column ? 1 : shape_.dim_tiles) * tile_bytes_;
    const uint32_t column_step = (by_column ? shape_.block_tiles : 1) * tile_bytes_;
    uint32_t target = get_write_ptr(kValues);
    for (uint32_t row = 0; row < shape_.block_tiles; ++row) {
      for (uint32_t column = 0; column < shape_.value_tiles; ++column, target += tile_bytes_)
        noc_async_read(get_noc_addr(last_keys_ + row * row_step + column * column_step), target, tile_bytes_);
    }
  }

  Shape shape_;
  uint32_t tile_bytes_;
  uint32_t last_keys_ = 0;
};

/// Runs a core's jobs. `fill(reader, cb, job, block)` fills the reserved pages of kKeys or kValues.
template <typename Fill>
void read_jobs(Fill fill) {
  Reader reader(load_shape());
  for_each_job([&](const Job& job, bool /*first*/) {
    reader.begin(job);
    for (uint32_t block = job.first_block; block < job.first_block + job.blocks; ++block) {
      for (uint32_t index = kKeys; index <= kValues; ++index) {
        const auto cb = static_cast<Cb>(index);
        cb_reserve_back(cb, reader.block_pages(cb));
        fill(reader, cb, job, block);
        cb_push_back(cb, reader.block_pages(cb));
      }
    }
  });
}

}  // namespace flash
