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

namespace {

void declare_blocks(gpu::Launch& launch, Forward& kernel) {
  const Config& config = kernel.config;
  const auto array = [&](const std::string& name, std::uint32_t rows, std::uint32_t columns, std::uint32_t stages = 1) {
    const gpu::Element element = kernel.attention.element;
    return launch.shared({name, rows, columns * bytes_of(element), stages, true, element});
  };
  const auto pipeline = [&](const std::string& name, std::uint32_t rows, std::uint32_t columns, std::uint32_t readers) {
    return Pipeline{array(name, rows, columns, config.stages),
                    launch.mbarrier(name + "_full", kernel.signallers(), config.stages),
                    launch.mbarrier(name + "_empty", readers * kernel.signallers(), config.stages)};
  };
  if (config.fp8) {
    kernel.untransposed = pipeline("v", config.block_n, config.v_dim, config.row_groups());
    kernel.values = pipeline("v_transposed", config.v_dim, config.block_n, config.consumers());
  } else {
    kernel.values = pipeline("v", config.block_n, config.v_dim, config.consumers());
  }
  kernel.query = array("q", config.block_m, config.dim);
  kernel.keys = pipeline("k", config.block_n, config.dim, config.row_groups());
  if (kernel.attention.v_is_k) kernel.latent_query = array("q_latent", config.block_m, config.v_dim);
  if (config.stores_weights()) kernel.weights = array("p", config.block_m, config.block_n);
  if (config.column_halves()) kernel.factors = launch.shared({"factors", config.block_m, sizeof(float)});
}

}  // namespace

gpu::Launch forward_launch(const Problem& problem, std::uint32_t sms) {
  using gpu::kGroupThreads;
  const Config& config = problem.config;
  const std::uint32_t consumers = config.consumers();
  const std::uint32_t everyone = (consumers + 1) * kGroupThreads;
  const std::uint32_t without_follower = (config.row_groups() + 1) * kGroupThreads;
  Forward kernel = {problem};
  kernel.ctas = config.scheduler == Scheduler::kSingleTile ? problem.tile_count() : sms;
  gpu::Launch launch = {.name = "attention",
                        .ctas = kernel.ctas,
                        .groups = {"producer"},
                        .registers = std::min(65536 / everyone / 8 * 8, 248U),
                        .dependent = config.varlen && problem.attention.batch <= kSequencesPerCta};
  for (std::uint32_t i = 0; i < consumers; ++i) launch.groups.push_back(fmt::format("consumer{}", i));

  declare_blocks(launch, kernel);
  kernel.next_tile = launch.shared({"next_tile", 1, sizeof(std::int32_t)});
  kernel.query_full = launch.mbarrier("q_full", config.packed ? kGroupThreads : 1);
  kernel.output_stored = launch.mbarrier("out_stored", consumers);
  kernel.query_empty = launch.named_barrier("q_empty", without_follower);
  kernel.turn = launch.named_barrier("turn", 2 * kGroupThreads, consumers);
  kernel.epilogue = launch.named_barrier("epilogue", consumers * kGroupThreads);
  kernel.appended = launch.named_barrier("appended", without_follower);
  kernel.tile_full = launch.named_barrier("tile_full", everyone);
  kernel.tile_empty = launch.named_barrier("tile_empty", everyone);
  if (config.column_halves()) {
    kernel.weights_full = launch.named_barrier("p_full", consumers * kGroupThreads);
    kernel.weights_empty = launch.named_barrier("p_empty", consumers * kGroupThreads);
  }
  if (config.fp8) kernel.transposed = launch.named_barrier("transposed", kGroupThreads);
  launch.body = [kernel](gpu::WarpGroup& group) {
    return group.index() == 0 ? produce(group, kernel) : consume(group, kernel);
  };
  return launch;
}

}  // namespace attnsim::fa3
