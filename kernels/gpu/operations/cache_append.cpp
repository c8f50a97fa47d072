#include "kernels/gpu/operations/cache_append.h"

#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/elementwise/row_launch.h"
#include "models/gpu/world.h"

namespace attnsim {
namespace {

struct NewToken {
  std::uint32_t sequence = 0;
  std::uint32_t position = 0;
};

std::vector<NewToken> new_tokens(const gpu::Attention& attention) {
  std::vector<NewToken> tokens;
  for (std::uint32_t sequence = 0; sequence < attention.batch; ++sequence) {
    const std::uint32_t end = attention.kv_len[sequence];
    for (std::uint32_t position = end - attention.q_len[sequence]; position < end; ++position)
      tokens.push_back({sequence, position});
  }
  return tokens;
}

/// A token's heads lie side by side in the cache too, so its slot is a matrix of one row.
DeviceMatrix slot_of(const gpu::Attention& attention, const AppendedRows& part, std::int32_t page, NewToken token) {
  const std::uint32_t columns = part.rows.columns;
  const std::int64_t first = attention.cache_row(page, token.position, 0) * (columns / attention.kv_heads);
  return {part.cache + first * bytes_of(attention.element), 1, columns, columns, attention.element};
}

gpu::Task append_row(gpu::WarpGroup& group, const gpu::Attention& attention, const AppendedRows& part, NewToken token) {
  using rowwise::kRun;
  std::vector<std::int32_t> page(1, attention.paged ? token.position / attention.page_size : token.sequence);
  std::vector<gpu::Fragment> runs;
  group.issue({.alu = 8, .scalar = 24});
  for (std::uint32_t column = 0; column < part.rows.columns; column += kRun) {
    gpu::Fragment& values = runs.emplace_back(group.fragment(1, kRun, 1));
    co_await group.load(values, part.rows.run(group.cta(), column, kRun), gpu::Element::kBf16);
  }
  if (attention.paged) co_await group.look_up(attention.page_table, token.sequence, page);
  const DeviceMatrix slot = slot_of(attention, part, page[0], token);
  for (std::uint32_t i = 0; i < runs.size(); ++i)
    co_await group.store(slot.run(0, i * kRun, kRun), runs[i], slot.element);
}

}  // namespace

gpu::Launch append_launch(const std::string& name, const gpu::Attention& attention,
                          const std::vector<AppendedRows>& parts) {
  const std::vector<NewToken> tokens = new_tokens(attention);
  gpu::Launch launch = {.name = name, .ctas = tokens.size(), .groups = {"keys", "values"}, .registers = 32};
  launch.groups.resize(parts.size());
  launch.body = [attention, parts, tokens](gpu::WarpGroup& group) {
    return append_row(group, attention, parts[group.index()], tokens[group.cta()]);
  };
  return launch;
}

Array read_appended(gpu::World& world, const gpu::Attention& attention, const AppendedRows& part) {
  Array rows = zeros(part.rows.rows, part.rows.columns);
  const std::int64_t pages_each = world.program.buffers[attention.page_table.buffer].table_columns;
  std::size_t row = 0;
  for (const NewToken token : new_tokens(attention)) {
    std::int32_t page = 0;
    const std::int64_t entry = token.sequence * pages_each + token.position / attention.page_size;
    world.memory.read(attention.page_table + 4 * entry, {reinterpret_cast<std::uint8_t*>(&page), sizeof page});
    read_back(world, slot_of(attention, part, page, token).first, attention.element, row_of(rows, row++), true);
  }
  return rows;
}

}  // namespace attnsim
