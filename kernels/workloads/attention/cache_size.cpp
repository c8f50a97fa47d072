#include "kernels/workloads/attention/cache_size.h"

#include <algorithm>
#include <map>

#include "base/arithmetic.h"

namespace attnsim {

CacheSize cache_size(const Workload& work) {
  const std::uint64_t page = work.page_size;
  const std::uint64_t span = std::min(work.window - 1, work.chunk - 1);  // 0 wraps round to no limit.
  std::uint64_t held = 0;
  std::uint64_t room = 0;
  std::map<std::uint32_t, std::uint64_t> tokens_in_page;
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    const std::uint64_t end = work.kv_len[sequence];
    const std::uint64_t first = end - std::min(end, span + work.q_len[sequence]);
    if (!work.page_table) {
      held += end - first;
      room = page == 0 ? std::max(room, work.batch * (end - first)) : room + round_up(end, page) - first / page * page;
      continue;
    }
    for (std::uint64_t index = first / page; index * page < end; ++index) {
      std::uint64_t& tokens = tokens_in_page[work.page_table->pages_of(sequence)[index]];
      tokens = std::max(tokens, std::min(end, (index + 1) * page) - std::max(first, index * page));
    }
  }
  for (const auto& entry : tokens_in_page) {
    held += entry.second;
    room += page;
  }
  const auto row_bytes = [&](std::uint32_t width) {
    return std::uint64_t{
        stored_bytes(work.kv_format, is_block_format(work.kv_format) ? round_up(width, kFaceSide) : width)};
  };
  const std::uint64_t token_bytes =
      work.kv_heads * (row_bytes(work.head_dim) + (work.v_is_k ? 0 : row_bytes(work.v_head_dim)));
  return {held * token_bytes, (room - held) * token_bytes};
}

MemoryNeeds memory_of_cache(const Workload& work, std::uint64_t capacity_bytes) {
  const CacheSize size = cache_size(work);
  return {0, size.bytes, size.waste_bytes, capacity_bytes};
}

}  // namespace attnsim
