// Puts a sequence's new row of keys or values into the cache. In a block format a row is too short to write alone,
// so its tiles are read, changed in L1 and written back.
#include "attnsim/layer/layer_tiles.h"

namespace {

using namespace layer;

uint32_t look_up(uint32_t address, uint32_t page_bytes, uint32_t page, uint32_t index) {
  const uint32_t offset = index * sizeof(uint32_t);
  const uint32_t first = offset / kLookupBytes * kLookupBytes;
  noc_async_read(InterleavedAddrGen<true>{address, page_bytes}.get_noc_addr(page, first), get_write_ptr(kScratch),
                 std::min(page_bytes, kLookupBytes));
  noc_async_read_barrier();
  invalidate_l1_cache();
  return *reinterpret_cast<volatile uint32_t*>(get_write_ptr(kScratch) + offset - first);
}

/// Each line of a block format has an exponent byte of its own.
void copy_row(const Append& stage, uint32_t source, uint32_t source_row, uint32_t target, uint32_t target_row) {
  const uint32_t line_bytes = (get_tile_size(kFirst) - stage.exponent_bytes) / (4 * kLinesInFace);
  for (uint32_t face = 0; face < 2 * kLinesInFace; face += kLinesInFace) {
    const uint32_t from = first_line_of(source_row) + face;
    const uint32_t to = first_line_of(target_row) + face;
    if (stage.exponent_bytes != 0)
      reinterpret_cast<volatile uint8_t*>(target)[to] = reinterpret_cast<volatile uint8_t*>(source)[from];
    const auto* words = reinterpret_cast<volatile uint32_t*>(source + stage.exponent_bytes + from * line_bytes);
    auto* copies = reinterpret_cast<volatile uint32_t*>(target + stage.exponent_bytes + to * line_bytes);
    for (uint32_t word = 0; word < line_bytes / sizeof(uint32_t); ++word) copies[word] = words[word];
  }
}

void append(const Append& stage, uint32_t sequence, uint32_t head, bool is_value) {
  const Heads& heads = stage.heads;
  const uint32_t bytes = get_tile_size(kFirst);
  const uint32_t width = is_value ? heads.value_tiles : heads.dim_tiles;
  const uint32_t first_new =
      sequence / 32 * heads.cache_columns() + (is_value ? heads.key_columns() : 0) + head * width;
  for (uint32_t column = 0; column < width; ++column)
    start_read(stage.new_rows_address, first_new + column, kFirst, column);

  const uint32_t position = look_up(stage.positions_address, sizeof(uint32_t), sequence, 0);
  const uint32_t index = position / 32 / stage.page_tiles;
  const uint32_t page =
      stage.table_bytes == 0 ? sequence : look_up(stage.table_address, stage.table_bytes, sequence, index);
  const uint32_t row = (page * heads.layout.kv_heads + head) * stage.page_tiles + position / 32 % stage.page_tiles;
  const CacheHalf& half = is_value ? stage.values : stage.keys;
  const InterleavedAddrGen<true> cache = {half.address, half.page_bytes};
  const uint32_t together = half.page_bytes / bytes;
  const auto for_each_tile = [&](auto action) {
    for (uint32_t tile = row * width, offset = 0; offset < width * bytes; ++tile, offset += bytes)
      action(cache.get_noc_addr(tile / together, tile % together * bytes), offset);
  };

  const uint32_t held = get_write_ptr(kSecond);
  for_each_tile([&](uint64_t place, uint32_t offset) { noc_async_read_one_packet(place, held + offset, bytes); });
  noc_async_read_barrier();
  invalidate_l1_cache();
  for_each_tile([&](uint64_t place, uint32_t offset) {
    copy_row(stage, get_write_ptr(kFirst) + offset, sequence % 32, held + offset, position % 32);
    noc_async_write_one_packet(held + offset, place, bytes);
  });
  noc_async_write_barrier();
}

}  // namespace

void kernel_main() {
  const auto stage = common_arguments<Append>();
  const Run run = own_arguments();
  const uint32_t kv_heads = stage.heads.layout.kv_heads;
  for (uint32_t unit = run.first; unit < run.end; ++unit)
    append(stage, unit / 2 / kv_heads, unit / 2 % kv_heads, unit % 2 != 0);
}
