#include "kernels/gpu/layer/cache_append.h"

#include "kernels/gpu/common/buffers.h"
#include "models/gpu/world.h"

namespace attnsim {
namespace {

gpu::Task append_row(gpu::WarpGroup& group, const gpu::Attention& attention, DeviceMatrix rows, gpu::Global cache) {
  constexpr std::uint32_t kAtOnce = 8 * gpu::kGroupThreads;
  const std::uint32_t sequence = group.cta();
  const std::uint32_t position = attention.kv_len[sequence] - 1;
  std::vector<std::int32_t> page(1, attention.paged ? position / attention.page_size : sequence);
  group.issue({.alu = 8, .scalar = 24});
  if (attention.paged) co_await group.look_up(attention.page_table, sequence, page);
  const gpu::Global slot = cache + 2 * attention.cache_row(page[0], position, 0) * (rows.columns / attention.kv_heads);
  gpu::Fragment values = group.fragment(1, kAtOnce, 1);
  for (std::uint32_t column = 0; column < rows.columns; column += kAtOnce) {
    const gpu::Rows run = rows.run(sequence, column, kAtOnce);
    co_await group.load(values, run, gpu::Element::kBf16);
    co_await group.store({slot + 2 * column, 1, run.bytes}, values, gpu::Element::kBf16);
  }
}

}  // namespace

gpu::Launch append_launch(const std::string& name, const gpu::Attention& attention, const DeviceMatrix& keys,
                          const DeviceMatrix& values) {
  return {.name = name,
          .ctas = attention.batch,
          .groups = {"keys", "values"},
          .registers = 32,
          .body = [=](gpu::WarpGroup& group) {
            return group.index() == 0 ? append_row(group, attention, keys, attention.key)
                                      : append_row(group, attention, values, attention.value);
          }};
}

Array read_appended(gpu::World& world, const gpu::Attention& attention, gpu::Global cache, std::uint32_t dim) {
  Array rows = zeros(attention.batch, std::size_t{attention.kv_heads} * dim);
  const std::int64_t pages_each = world.program.buffers[attention.page_table.buffer].table_columns;
  for (std::uint32_t sequence = 0; sequence < attention.batch; ++sequence) {
    const std::uint32_t position = attention.kv_len[sequence] - 1;
    std::int32_t page = 0;
    world.memory.read(attention.page_table + 4 * (sequence * pages_each + position / attention.page_size),
                      {reinterpret_cast<std::uint8_t*>(&page), sizeof page});
    read_back(world, cache + 2 * attention.cache_row(page, position, 0) * dim, gpu::Element::kBf16,
              row_of(rows, sequence), true);
  }
  return rows;
}

}  // namespace attnsim
