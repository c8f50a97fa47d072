#include "kernels/tensix/layer/row_moves.h"

#include <algorithm>
#include <tuple>

#include "kernels/tensix/layer/job_stage.h"

namespace attnsim {
namespace {

/// The moves from each run of tiles, with those of neighbouring rows joined.
std::vector<std::vector<RowMove>> moves_by_source(std::vector<RowMove> moves) {
  const auto tiles_of = [](const RowMove& move) { return std::tuple(move.source, move.from.page, move.tiles); };
  std::ranges::sort(moves, {},
                    [&](const RowMove& move) { return std::tuple(tiles_of(move), move.to.page, move.to.row); });
  std::vector<std::vector<RowMove>> groups;
  for (const RowMove& move : moves) {
    if (groups.empty() || tiles_of(groups.back().back()) != tiles_of(move)) {
      groups.push_back({move});
      continue;
    }
    RowMove& last = groups.back().back();
    if (move.to.page == last.to.page && move.to.row == last.to.row + last.rows &&
        move.from.row == last.from.row + last.rows) {
      last.rows += move.rows;
    } else {
      groups.back().push_back(move);
    }
  }
  return groups;
}

}  // namespace

void move_rows(StageList& stages, std::string name, const std::vector<tensix::Buffer>& sources,
               const tensix::Buffer& target, std::vector<RowMove> moves) {
  constexpr std::uint32_t kMostTiles = 32;
  constexpr std::uint32_t kJobsPerCore = 4;
  const std::vector<std::vector<RowMove>> groups = moves_by_source(std::move(moves));
  std::uint64_t tiles = 0;
  for (const std::vector<RowMove>& group : groups) tiles += group.front().tiles;

  JobStage stage(stages, std::move(name), "copy");
  for (const tensix::Buffer& source : sources) stage.reads(source);
  const std::uint32_t result = stage.writes(zeroed(target));
  const std::uint32_t strip = stage.tiles_per_job(tiles / kJobsPerCore, kMostTiles);
  stage.config.fp32_dst = false;
  stage.out_format.rows = kTileSide * sources.front().page_bytes / TileFormat{}.bytes();
  stage.input(layer::kFirst, "input", strip, stage.out_format);

  TileJobs jobs;
  for (const std::vector<RowMove>& group : groups) {
    for_each_strip(group.front().tiles, strip, [&](std::uint32_t first, std::uint32_t count) {
      TileJob job = {.inputs = {{{group.front().source, group.front().from.page + first, count}}}, .columns = count};
      for (const RowMove& move : group)
        job.store({result, move.to.page + first}, move.from.row, move.to.row, move.rows);
      jobs.push_back(std::move(job));
    });
  }
  stage.run(std::move(jobs));
}

TiledActivation reorder_rows(StageList& stages, std::string name, const TiledActivation& input,
                             const std::shared_ptr<const RowOrder>& order, std::uint32_t copies) {
  ops::Activation shape = input.shape;
  shape.name += " (reordered)";
  shape.rows *= copies;
  TiledActivation result = stages.place_result(shape, order);
  const auto place = [](const TiledActivation& of, std::uint32_t row) {
    return RowMove::Place{of.page(of.place_of(row) / kTileSide, 0), of.place_of(row) % kTileSide};
  };
  std::vector<RowMove> moves;
  moves.reserve(shape.rows);
  for (std::uint32_t row = 0; row < shape.rows; ++row)
    moves.push_back({place(input, row / copies), place(result, row), input.tile_columns()});
  move_rows(stages, std::move(name), {input.buffer}, result.buffer, std::move(moves));
  return result;
}

}  // namespace attnsim
