#include "kernels/tensix/layer/grouped_product.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "kernels/tensix/common/contents.h"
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
};

std::uint32_t end_tile_row(const WeightGroup& group) { return tiles_for(group.first_row + group.rows); }

/// A block takes all of Dst, and is as high as the busiest group where that fits, so that weights are read once.
GroupedBlocks choose_grouped_blocks(const StageList& stages, const GroupedOperands& operands) {
  constexpr std::uint32_t kLongestSide = 8;
  constexpr std::uint32_t kMostRows = 4;
  constexpr std::uint32_t kMostBlockBytes = 36 << 10;
  const Matrix& weights = operands.groups.front().weights;
  const std::uint32_t slots = stages.context().chip.engines.dst_tiles / (operands.compute.fp32_dst ? 2 : 1);
  GroupedBlocks blocks = {.columns = tiles_for(weights.columns)};
  for (const WeightGroup& group : operands.groups)
    blocks.rows =
        std::max(blocks.rows, std::min({end_tile_row(group) - group.first_row / kTileSide, kMostRows, slots}));

  // Narrower blocks make more jobs, which a few small experts need to keep half the cores busy.
  const std::uint32_t wanted_strips = ceil_div(stages.grid().size(), 2 * operands.groups.size());
  const std::uint32_t widest = std::min({slots / blocks.rows, kLongestSide, ceil_div(blocks.columns, wanted_strips)});
  blocks.width = widest;
  for (std::uint32_t width = widest; 2 * width > widest; --width) {
    if (round_up(blocks.columns, width) < round_up(blocks.columns, blocks.width)) blocks.width = width;
  }
  blocks.strips = ceil_div(blocks.columns, blocks.width);

  const std::uint32_t inner = tiles_for(weights.rows);
  const std::uint32_t row_bytes = blocks.width * TileFormat{operands.weight_format}.bytes();
  blocks.depth = std::clamp(kMostBlockBytes / row_bytes, 1U, kLongestSide);
  while (inner % blocks.depth != 0) --blocks.depth;
  blocks.steps = inner / blocks.depth;
  blocks.keeps_input = std::uint64_t{blocks.rows} * inner * TileFormat{}.bytes() <= stages.context().chip.l1_bytes / 2;
  return blocks;
}

/// Each block is one page, so that one transaction reads it.
tensix::Buffer grouped_weights(std::string name, const GroupedOperands& operands, const GroupedBlocks& blocks) {
  const auto fill = [groups = operands.groups, blocks](std::uint64_t index, Tile& tile) {
    const std::uint32_t inner = blocks.steps * blocks.depth;
    const std::uint64_t strip = index / blocks.width / inner;
    read_tile(groups[strip / blocks.strips].weights, index / blocks.width % inner,
              strip % blocks.strips * blocks.width + index % blocks.width, tile);
  };
  const TileFormat format = {operands.weight_format};
  return {.name = std::move(name),
          .pages = std::uint64_t{blocks.steps} * blocks.strips * operands.groups.size(),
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

  TileJobs jobs;
  for (std::uint32_t index = 0; index < operands.groups.size(); ++index) {
    const WeightGroup& group = operands.groups[index];
    for (std::uint32_t top = group.first_row / kTileSide; top < end_tile_row(group); top += blocks.rows) {
      const std::uint32_t rows = std::min(blocks.rows, end_tile_row(group) - top);
      for_each_strip(blocks.columns, blocks.width, [&](std::uint32_t column, std::uint32_t count) {
        TileJob job = {
            .inputs = {{{input, operands.input.page(top, group.input_column), input_tiles, rows, input_stride},
                        {weights, (index * blocks.strips + column / blocks.width) * blocks.steps, 1, 1, 1},
                        {biases, index * blocks.columns + column, has_bias ? count : 0}}},
            .steps = blocks.steps,
            .rows = rows,
            .columns = count};
        for (std::uint32_t row = 0; row < rows; ++row)
          store_own_rows(job, group, top + row,
                         {out, operands.result.page(top + row, group.result_column + column), row});
        jobs.push_back(std::move(job));
      });
    }
  }
  stage.run(std::move(jobs));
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
