// Puts new rows of keys or values into the cache. In a block format a row is too short to write alone, so the cache's
// tiles are read, changed in L1 and written back. All the stores of a job go to the same tiles.
#include "attnsim/layer/job_transfers.h"

namespace {

using namespace layer;

/// Each line of a block format has an exponent byte of its own.
void copy_line(uint32_t source, uint32_t from, uint32_t target, uint32_t to) {
  const uint32_t exponent_bytes = parameters<AppendParameters>().exponent_bytes;
  const uint32_t line_bytes = (get_tile_size(kOut) - exponent_bytes) / kLinesInTile;
  if (exponent_bytes != 0)
    reinterpret_cast<volatile uint8_t*>(target)[to] = reinterpret_cast<volatile uint8_t*>(source)[from];
  const auto* words = reinterpret_cast<volatile uint32_t*>(source + exponent_bytes + from * line_bytes);
  auto* copies = reinterpret_cast<volatile uint32_t*>(target + exponent_bytes + to * line_bytes);
  for (uint32_t word = 0; word < line_bytes / sizeof(uint32_t); ++word) copies[word] = words[word];
}

void copy_rows(const Store store, uint32_t source, uint32_t target) {
  for (uint32_t face = 0; face < 2 * kLinesInFace; face += kLinesInFace) {
    for (uint32_t line = face; line < face + store.lines; ++line)
      copy_line(source, store.source_line + line, target, store.target_line + line);
  }
}

void append(const Job& job) {
  const Store* stores = behind<Store>(job);
  const Operand cache = operand(stores->operand);
  const uint32_t bytes = get_tile_size(kOut);
  const uint32_t tiles_in_page = cache.page_bytes / bytes;
  const uint32_t held = get_write_ptr(kScratch);
  const bool is_whole = stores->lines == kLinesInTile;
  const auto place_of = [&](uint32_t column) {
    const uint32_t tile = stores->tile + column;
    return address_of(cache, tile / tiles_in_page, tile % tiles_in_page * bytes);
  };

  for (uint32_t column = 0; column < job.columns && !is_whole; ++column)
    noc_async_read_one_packet(place_of(column), held + column * bytes, bytes);
  noc_async_read_barrier();
  for (uint32_t column = 0; column < job.columns; ++column) {
    cb_wait_front(kOut, 1);
    invalidate_l1_cache();
    const uint32_t tile = is_whole ? get_read_ptr(kOut) : held + column * bytes;
    for (uint32_t index = 0; index < job.stores && !is_whole; ++index)
      copy_rows(stores[index], get_read_ptr(kOut), tile);
    noc_async_write_one_packet(tile, place_of(column), bytes);
    if (is_whole) noc_async_writes_flushed();
    cb_pop_front(kOut, 1);
  }
  noc_async_write_barrier();
}

}  // namespace

void kernel_main() { for_each_job(append); }
