#include "kernels/tensix/layer/grouped_product.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/gemm/bank_readers.h"
#include "kernels/tensix/layer/job_stage.h"

namespace attnsim {
namespace {

/// In tiles. A job makes a block of one group's result, in `steps` that each take a block of the weights.
struct GroupedBlocks {
  std::uint32_t rows = 1;
  std::uint32_t width = 1;
  std::uint32_t depth = 1;
  std::uint32_t columns = 0;  ///< Of one group's result.
  std::uint32_t strips = 0;   ///< Blocks across it.
  std::uint32_t steps = 0;
  bool keeps_input = false;  ///< A core fetches its rows of the input whole, once for all the jobs that share them.
  std::uint32_t banks = 0;
  std::uint32_t strips_in_bank = 0;  ///< The strips of all the groups fill one bank after another.
  std::uint32_t cores = 0;           ///< Core c reads bank c modulo `banks`, unless there are fewer cores than banks.
};

std::uint32_t end_tile_row(const WeightGroup& group) { return tiles_for(group.first_row + group.rows); }

/// A block takes all of Dst, and is as high as the busiest group where that fits, so that weights are read once.
GroupedBlocks choose_grouped_blocks(const StageList& stages, const GroupedOperands& operands) {
  constexpr std::uint32_t kLongestSide = 8;
  constexpr std::uint32_t kMostRows = 4;
  constexpr std::uint32_t kReadersPerBankAndRow = 4;
  constexpr std::uint32_t kMostBlockBytes = 36 << 10;
  const Matrix& weights = operands.groups.front().weights;
  const std::uint32_t slots = stages.context().chip.engines.dst_tiles / (operands.compute.fp32_dst ? 2 : 1);
  GroupedBlocks blocks = {.columns = tiles_for(weights.columns), .banks = stages.context().chip.dram.banks};
  for (const WeightGroup& group : operands.groups)
    blocks.rows =
        std::max(blocks.rows, std::min({end_tile_row(group) - group.first_row / kTileSide, kMostRows, slots}));

  const std::uint32_t grid = stages.grid().size();
  blocks.cores =
      grid < blocks.banks ? grid : blocks.banks * std::min(grid / blocks.banks, kReadersPerBankAndRow * blocks.rows);

  // Narrower blocks make more jobs, which a few small experts need to keep the cores busy.
  const auto wanted_strips = ceil_div<std::uint32_t>(blocks.cores, operands.groups.size());
  const std::uint32_t widest = std::min({slots / blocks.rows, kLongestSide, ceil_div(blocks.columns, wanted_strips)});
  blocks.width = widest;
  for (std::uint32_t width = widest; 2 * width > widest; --width) {
    if (round_up(blocks.columns, width) < round_up(blocks.columns, blocks.width)) blocks.width = width;
  }
  blocks.strips = ceil_div(blocks.columns, blocks.width);
  blocks.strips_in_bank = ceil_div<std::uint32_t>(blocks.strips * operands.groups.size(), blocks.banks);

  const std::uint32_t inner = tiles_for(weights.rows);
  const std::uint32_t row_bytes = blocks.width * TileFormat{operands.weight_format}.bytes();
  blocks.depth = std::clamp(kMostBlockBytes / row_bytes, 1U, kLongestSide);
  while (inner % blocks.depth != 0) --blocks.depth;
  blocks.steps = inner / blocks.depth;
  blocks.keeps_input = std::uint64_t{blocks.rows} * inner * TileFormat{}.bytes() <= stages.context().chip.l1_bytes / 2;
  return blocks;
}

/// Each block is one page, so that one transaction reads it. A strip's blocks follow each other in its bank.
tensix::Buffer grouped_weights(std::string name, const GroupedOperands& operands, const GroupedBlocks& blocks) {
  const auto fill = [groups = operands.groups, blocks](std::uint64_t index, Tile& tile) {
    const std::uint64_t page = index / blocks.width / blocks.depth;
    const std::uint64_t strip = page % blocks.banks * blocks.strips_in_bank + page / blocks.banks / blocks.steps;
    const std::uint32_t step = page / blocks.banks % blocks.steps;
    if (strip / blocks.strips >= groups.size()) return;
    read_tile(groups[strip / blocks.strips].weights, step * blocks.depth + index / blocks.width % blocks.depth,
              strip % blocks.strips * blocks.width + index % blocks.width, tile);
  };
  const TileFormat format = {operands.weight_format};
  return {.name = std::move(name),
          .pages = std::uint64_t{blocks.steps} * blocks.strips_in_bank * blocks.banks,
          .page_bytes = blocks.depth * blocks.width * format.bytes(),
          .content = tile_content(format, fill)};
}

/// A row of tiles for each group, every row of which is its bias.
Matrix grouped_biases(const std::vector<WeightGroup>& groups) {
  return {static_cast<std::uint32_t>(groups.size() * kTileSide), groups.front().weights.columns,
          [groups](std::uint32_t row, std::uint32_t column, std::span<float> values) {
            groups[row / kTileSide].bias->read(0, column, values);
          }};
}

/// Stores the group's own rows, and leaves the other rows of those tiles to their groups.
void store_own_rows(TileJob& job, const WeightGroup& group, std::uint32_t tile_row, TileJob::Target target) {
  const std::uint32_t first = std::max(group.first_row, tile_row * kTileSide);
  const std::uint32_t end = std::min(group.first_row + group.rows, (tile_row + 1) * kTileSide);
  job.store(target, first % kTileSide, first % kTileSide, end - first);
}

/// Each of a bank's readers takes consecutive jobs, which mostly share their input.
std::vector<TileJobs> dealt_to_readers(std::vector<TileJobs> jobs_of_banks, std::size_t cores) {
  const std::size_t banks = jobs_of_banks.size();
  std::vector<TileJobs> lists(cores);
  for (std::size_t bank = 0; bank < banks; ++bank) {
    TileJobs& jobs = jobs_of_banks[bank];
    for (std::size_t job = 0; job < jobs.size(); ++job)
      lists[(job * (cores / banks) / jobs.size() * banks + bank) % cores].push_back(std::move(jobs[job]));
  }
  return lists;
}

}  // namespace

void add_grouped_product(StageList& stages, const std::string& name, const GroupedOperands& operands) {
  const GroupedBlocks blocks = choose_grouped_blocks(stages, operands);
  const bool has_bias = operands.groups.front().bias.has_value();
  JobStage stage(stages, name, "product");
  stage.config = operands.compute;
  stage.config.dst_full_sync = true;
  const std::uint32_t input = stage.reads(operands.input.buffer, operands.input.across);
  const std::uint32_t weights = stage.reads(stages.place_in_dram(grouped_weights(name + ".weights", operands, blocks)));
  const std::uint32_t biases =
      has_bias ? stage.reads(stages.place_in_dram(tiled_buffer(name + ".bias", grouped_biases(operands.groups)))) : 0;
  const std::uint32_t out = stage.writes(zeroed(operands.result.buffer));
  const std::uint32_t input_tiles = blocks.keeps_input ? blocks.steps * blocks.depth : blocks.depth;
  const std::uint32_t input_stride = blocks.keeps_input ? 0 : blocks.depth;
  stage.input(layer::kFirst, "input", blocks.rows * input_tiles);
  stage.input(layer::kSecond, "weights", blocks.depth * blocks.width, {operands.weight_format});
  if (has_bias) stage.input(layer::kThird, "bias", blocks.width);
  stage.set_parameters(layer::ProductParameters{blocks.depth, blocks.width, input_tiles, has_bias ? 1U : 0U});

  stage.cores = bank_readers(stages.context().chip, stages.grid(), blocks.cores);
  stage.request_channels = request_channels(stages.context().chip, stage.cores);
  std::vector<TileJobs> jobs_of_banks(blocks.banks);
  for (std::uint32_t index = 0; index < operands.groups.size(); ++index) {
    const WeightGroup& group = operands.groups[index];
    for (std::uint32_t top = group.first_row / kTileSide; top < end_tile_row(group); top += blocks.rows) {
      const std::uint32_t rows = std::min(blocks.rows, end_tile_row(group) - top);
      for_each_strip(blocks.columns, blocks.width, [&](std::uint32_t column, std::uint32_t count) {
        const std::uint32_t strip = index * blocks.strips + column / blocks.width;
        const std::uint32_t bank = strip / blocks.strips_in_bank;
        const std::uint32_t first_page = strip % blocks.strips_in_bank * blocks.steps * blocks.banks + bank;
        TileJob job = {
            .inputs = {{{input, operands.input.page(top, group.input_column), input_tiles, rows, input_stride},
                        {weights, first_page, 1, 1, blocks.banks},
                        {biases, index * blocks.columns + column, has_bias ? count : 0}}},
            .steps = blocks.steps,
            .rows = rows,
            .columns = count};
        for (std::uint32_t row = 0; row < rows; ++row)
          store_own_rows(job, group, top + row,
                         {out, operands.result.page(top + row, group.result_column + column), row});
        jobs_of_banks[bank].push_back(std::move(job));
      });
    }
  }
  stage.run_on_cores(dealt_to_readers(std::move(jobs_of_banks), blocks.cores));
}

ExpertRows::ExpertRows(const ops::Routing& routing) {
  std::vector<std::uint32_t> counts(routing.experts);
  for (const std::uint32_t expert : routing.choices) ++counts[expert];
  std::vector<std::uint32_t> next_row(routing.experts);
  RowOrder sorted;
  for (std::uint32_t expert = 0; expert < routing.experts; ++expert) {
    const std::uint32_t rows = counts[expert];
    if (rows == 0) continue;
    if (tiles_for(sorted.rows % kTileSide + rows) > tiles_for(rows)) sorted.rows = round_up(sorted.rows, kTileSide);
    runs.push_back({expert, sorted.rows, rows});
    next_row[expert] = sorted.rows;
    sorted.rows += rows;
  }
  for (const std::uint32_t expert : routing.choices) sorted.places.push_back(next_row[expert]++);
  order = std::make_shared<const RowOrder>(std::move(sorted));
}

}  // namespace attnsim
