#include "kernels/gpu/fa3_paged/fa3_forward.h"

#include <fmt/core.h>

namespace attnsim::fa3 {

gpu::Task Forward::find_rows(gpu::WarpGroup& group, const WorkTile& tile, std::uint32_t first, std::uint32_t count,
                             std::vector<std::int64_t>& rows) const {
  const std::uint32_t page_size = attention.page_size;
  const std::uint32_t first_page = first / page_size;
  std::vector<std::int32_t> pages((first + count - 1) / page_size - first_page + 1);
  for (std::uint32_t i = 0; i < pages.size(); ++i) pages[i] = attention.paged ? first_page + i : tile.sequence;
  if (attention.paged) co_await group.look_up(attention.page_table, tile.sequence, pages);
  rows.clear();
  for (const std::int32_t page : pages) {
    const std::uint32_t position = first + rows.size();
    const std::size_t end = std::min<std::size_t>(count, rows.size() + page_size - position % page_size);
    for (std::int64_t row = attention.cache_row(page, position, kv_head(tile)); rows.size() < end;
         row += attention.kv_heads)
      rows.push_back(row);
  }
}

gpu::Launch forward_launch(const Problem& problem, std::uint32_t sms) {
  using gpu::kGroupThreads;
  const Config& config = problem.config;
  const std::uint32_t consumers = config.consumers();
  const std::uint32_t everyone = (consumers + 1) * kGroupThreads;
  Forward kernel = {problem};
  kernel.ctas = config.scheduler == Scheduler::kSingleTile ? problem.tile_count() : sms;
  gpu::Launch launch = {.name = "attention",
                        .ctas = kernel.ctas,
                        .groups = {"producer"},
                        .registers = std::min(65536 / everyone / 8 * 8, 248U),
                        .dependent = config.varlen && problem.attention.batch <= kSequencesPerCta};
  for (std::uint32_t i = 0; i < consumers; ++i) launch.groups.push_back(fmt::format("consumer{}", i));

  // With TMA one thread of a group signals; with cp.async they all do.
  const std::uint32_t signallers = config.tma ? 1 : kGroupThreads;
  const auto pipeline = [&](const std::string& name, std::uint32_t dim) {
    return Pipeline{launch.shared({name, config.block_n, dim * kValueBytes, config.stages}),
                    launch.mbarrier(name + "_full", signallers, config.stages),
                    launch.mbarrier(name + "_empty", consumers * signallers, config.stages)};
  };
  kernel.values = pipeline("v", config.v_dim);
  kernel.query = launch.shared({"q", config.block_m, config.dim * kValueBytes});
  kernel.keys = pipeline("k", config.dim);
  if (!config.weights_in_registers) kernel.weights = launch.shared({"p", config.block_m, config.block_n * kValueBytes});
  kernel.next_tile = launch.shared({"next_tile", 1, sizeof(std::int32_t)});
  kernel.query_full = launch.mbarrier("q_full", config.packed ? kGroupThreads : 1);
  kernel.output_stored = launch.mbarrier("out_stored", consumers);
  kernel.query_empty = launch.named_barrier("q_empty", everyone);
  kernel.turn = launch.named_barrier("turn", 2 * kGroupThreads, consumers);
  kernel.epilogue = launch.named_barrier("epilogue", consumers * kGroupThreads);
  kernel.appended = launch.named_barrier("appended", everyone);
  kernel.tile_full = launch.named_barrier("tile_full", everyone);
  kernel.tile_empty = launch.named_barrier("tile_empty", everyone);
  launch.body = [kernel](gpu::WarpGroup& group) {
    return group.index() == 0 ? produce(group, kernel) : consume(group, kernel);
  };
  return launch;
}

}  // namespace attnsim::fa3
