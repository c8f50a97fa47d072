#include "kernels/tensix/layer/vector_stages.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/layer/job_stage.h"

namespace attnsim {
namespace {

/// Makes a constant tile an input of the stage, and returns its fetch.
layer::Fetch constant_input(StageList& stages, JobStage& stage, layer::Cb index, const std::string& name,
                            std::function<void(std::uint64_t, Tile&)> fill) {
  const tensix::Buffer buffer = stages.place_in_dram(
      {.name = name, .pages = 1, .page_bytes = TileFormat{}.bytes(), .content = tile_content({}, std::move(fill))});
  stage.input(index, name, 1);
  return {stage.reads(buffer), 0, 1};
}

void fill_with_ones(std::uint64_t /*index*/, Tile& tile) { tile.values.fill(1); }

/// A product with this tile turns each pair of columns (a, b) into (-b, a).
void fill_with_swaps(std::uint64_t /*index*/, Tile& tile) {
  for (std::uint32_t even = 0; even < kTileSide; even += 2) {
    tile.at(even + 1, even) = -1;
    tile.at(even, even + 1) = 1;
  }
}

Matrix with_each_column_twice(const Matrix& pairs) {
  return {pairs.rows, 2 * pairs.columns, [pairs](std::uint32_t row, std::uint32_t column, std::span<float> values) {
            for (float& value : values) pairs.read(row, column++ / 2, {&value, 1});
          }};
}

/// Idle cores join in, up to 16 for a row. A long row needs a team anyway, to fit in L1.
std::uint32_t norm_tiles_per_core(std::uint32_t row_tiles, std::uint32_t rows, std::uint32_t cores) {
  constexpr std::uint32_t kUsualMembers = 16;
  constexpr std::uint32_t kMostTiles = 64;
  const std::uint32_t members =
      std::clamp(std::max(std::min(cores / rows, kUsualMembers), ceil_div(row_tiles, kMostTiles)), 1U, cores);
  return std::max(ceil_div(row_tiles, members), std::min(row_tiles, layer::kSectionTiles));
}

void form_norm_teams(const StageList& stages, JobStage& stage, std::uint32_t cores, std::uint32_t members) {
  stage.writer = "writer_norm";
  stage.semaphores = layer::kNormSemaphores;
  stage.scratch(layer::kTeamScale, "team_scale", 1);
  stage.scratch(layer::kPartial, "own_squares", 1);
  for (std::uint32_t core = 0; core < cores; ++core) {
    std::vector<std::uint32_t>& words = stage.more_arguments.emplace_back();
    append_words(words, layer::NormMember{core % members});
    for (const tensix::CoreCoord other : std::span(stages.grid()).subspan(core - core % members, members))
      words.push_back(packed_node(stages.context().chip, other));
  }
}

void add_elementwise(StageList& stages, const std::string& name, const layer::ElementwiseParameters& parameters,
                     const ElementwiseOperands& operands) {
  const TiledActivation& result = operands.result;
  JobStage stage(stages, name, "elementwise");
  const std::uint32_t first = stage.reads(operands.first.buffer);
  const std::uint32_t second = stage.reads(operands.second.buffer);
  const std::uint32_t out = stage.writes(result.buffer);
  const std::uint32_t strip = stage.tiles_per_job(result.buffer.pages, 2 * layer::kSectionTiles);
  stage.input(layer::kFirst, "first", strip);
  stage.input(layer::kSecond, "second", strip);
  stage.set_parameters(parameters);
  TileJobs jobs;
  for (std::uint32_t row = 0; row < result.tile_rows(); ++row) {
    for_each_strip(result.tile_columns(), strip, [&](std::uint32_t column, std::uint32_t count) {
      jobs.push_back({.inputs = {{{first, operands.first.page(row, column), count},
                                  {second, operands.second.page(row, column), count}}},
                      .columns = count});
      jobs.back().store({out, result.page(row, column)});
    });
  }
  stage.run(std::move(jobs));
}

/// GeLU's tanh form is exactly a logistic function of a cubic. So is its erf form to 1.4e-4, with the coefficients of
/// Bowling, Khasawneh, Kaewkuekool and Cho, "A logistic approximation to the cumulative normal distribution" (2009).
layer::ElementwiseParameters parameters_of(const ops::Gate& gate) {
  using enum layer::Elementwise;
  switch (gate.function) {
    case ops::GateFunction::kGeluTanh: return {kLogisticGate, 1.5957691F, 0.0713548F};
    case ops::GateFunction::kGelu: return {kLogisticGate, 1.5976F, 0.07056F};
    case ops::GateFunction::kClampedSilu: return {kClampedGate, 1.702F, 0, gate.limit};
    case ops::GateFunction::kSigmoid: return {kSigmoidGate};
    default: return {kSiluGate};
  }
}

/// Rows of tiles: the tokens' first choices, their second, and so on, and last the scores that divide a weight.
Matrix choice_masks(const ops::Route& route, std::uint32_t tokens) {
  const std::uint32_t stride = round_up(tokens, kTileSide);
  const auto read = [routing = route.routing, normalises = route.normalises, tokens, stride](
                        std::uint32_t row, std::uint32_t expert, std::span<float> values) {
    std::ranges::fill(values, 0.0F);
    if (row % stride >= tokens) return;
    const bool is_divisor = row / stride == routing->per_token;
    auto marked = std::span(routing->choices).subspan(row % stride * routing->per_token, routing->per_token);
    if (!is_divisor) marked = marked.subspan(row / stride, 1);
    for (float& value : values) {
      const bool is_marked =
          is_divisor && !normalises ? expert < routing->experts : std::ranges::count(marked, expert) != 0;
      value = is_marked ? 1 : 0;
      ++expert;
    }
  };
  return {(route.routing->per_token + 1) * stride, route.routing->experts, read};
}

}  // namespace

void add_norm(StageList& stages, const std::string& name, const ops::Norm& norm, const TiledActivation& input,
              const TiledActivation& result) {
  const std::uint32_t heads = input.shape.heads;
  const std::uint32_t rows = input.tile_rows() * heads;
  const std::uint32_t strip = norm_tiles_per_core(input.head_tiles(), rows, stages.grid().size());
  const std::uint32_t members = ceil_div(input.head_tiles(), strip);
  const std::uint32_t teams = std::min<std::uint32_t>(rows, stages.grid().size() / members);

  JobStage stage(stages, name, "norm");
  const std::uint32_t values = stage.reads(input.buffer);
  const std::uint32_t gains = stage.reads(stages.place_in_dram(tiled_buffer(name + ".gains", norm.gains)));
  const std::uint32_t out = stage.writes(result.buffer);
  stage.input(layer::kFirst, "input", strip);
  stage.input(layer::kSecond, "gains", strip);
  const layer::Fetch ones = constant_input(stages, stage, layer::kThird, "ones", fill_with_ones);
  stage.scratch(layer::kPartials, "all_squares", members);
  stage.scratch(layer::kScale, "scale", 1);
  stage.scratch(layer::kScratch, "scaled", layer::kSectionTiles);
  stage.set_parameters(
      layer::NormParameters{1 / static_cast<float>(input.shape.width), static_cast<float>(norm.epsilon), members});
  if (members > 1) form_norm_teams(stages, stage, teams * members, members);

  std::vector<TileJobs> lists(std::size_t{teams} * members);
  for (std::uint32_t row = 0; row < rows; ++row) {
    for_each_strip(input.head_tiles(), strip, [&](std::uint32_t first, std::uint32_t count) {
      const std::uint32_t column = row % heads * input.head_tiles() + first;
      TileJob job = {.inputs = {{{values, input.page(row / heads, column), count}, {gains, first, count}, ones}},
                     .columns = count};
      job.store({out, result.page(row / heads, column)});
      lists[row % teams * members + first / strip].push_back(std::move(job));
    });
  }
  stage.run_on_cores(lists);
}

void add_rope(StageList& stages, const std::string& name, const ops::Rope& rope,
              const std::vector<TiledActivation>& inputs, const std::vector<TiledActivation>& results) {
  JobStage stage(stages, name, "rope");
  const auto table = [&](const std::string& part, const Matrix& pairs) {
    return stage.reads(stages.place_near(tiled_buffer(name + "." + part, with_each_column_twice(pairs))));
  };
  const std::uint32_t cosines = table("cosines", rope.cosines);
  const std::uint32_t sines = table("sines", rope.sines);
  const std::uint32_t head_tiles = inputs.front().head_tiles();
  std::uint64_t tiles = 0;
  for (const TiledActivation& result : results) tiles += result.buffer.pages;
  const std::uint32_t strip = stage.tiles_per_job(tiles, layer::kSectionTiles);
  stage.input(layer::kFirst, "input", strip);
  stage.input(layer::kSecond, "cosines", strip);
  stage.input(layer::kThird, "sines", strip);
  const layer::Fetch swap = constant_input(stages, stage, layer::kFourth, "swap", fill_with_swaps);
  stage.scratch(layer::kScratch, "swapped", strip);

  TileJobs jobs;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const TiledActivation& input = inputs[index];
    const std::uint32_t values = stage.reads(input.buffer);
    const std::uint32_t out = stage.writes(results[index].buffer);
    for (std::uint32_t row = 0; row < input.tile_rows(); ++row) {
      for_each_strip(head_tiles, strip, [&](std::uint32_t first, std::uint32_t count) {
        const std::uint32_t angles = row * head_tiles + first;
        for (std::uint32_t column = first; column < input.tile_columns(); column += head_tiles) {
          jobs.push_back(
              {.inputs =
                   {{{values, input.page(row, column), count}, {cosines, angles, count}, {sines, angles, count}, swap}},
               .columns = count});
          jobs.back().store({out, results[index].page(row, column)});
        }
      });
    }
  }
  stage.run(std::move(jobs));
}

void add_sum(StageList& stages, const std::string& name, const ops::Add& sum, const ElementwiseOperands& operands) {
  add_elementwise(stages, name, {layer::Elementwise::kAdd, sum.scale}, operands);
}

void add_gate(StageList& stages, const std::string& name, const ops::Gate& gate, const ElementwiseOperands& operands) {
  add_elementwise(stages, name, parameters_of(gate), operands);
}

void add_route(StageList& stages, const std::string& name, const ops::Route& route, const TiledActivation& logits,
               const TiledActivation& result) {
  const std::uint32_t tiles = logits.tile_columns();
  const std::uint32_t choices = route.routing->per_token;
  const bool is_softmax = route.scoring == ops::Scoring::kSoftmax;
  JobStage stage(stages, name, "route");
  const std::uint32_t values = stage.reads(logits.buffer);
  const std::uint32_t masks =
      stage.reads(stages.place_near(tiled_buffer(name + ".masks", choice_masks(route, logits.shape.rows))));
  const std::uint32_t out = stage.writes(result.buffer);
  stage.input(layer::kFirst, "logits", tiles);
  stage.input(layer::kSecond, "chosen", tiles);
  stage.input(layer::kThird, "divisors", tiles);
  const layer::Fetch ones = constant_input(stages, stage, layer::kFourth, "ones", fill_with_ones);
  stage.scratch(layer::kScale, "maxima", 1);
  stage.scratch(layer::kScratch, "scores", tiles);
  stage.scratch(layer::kPartials, "masked_scores", 2);
  stage.set_parameters(
      layer::RouteParameters{is_softmax ? 1U : 0U, is_softmax || route.normalises ? 1U : 0U, tiles, route.scale});

  TileJobs jobs;
  for (std::uint32_t row = 0; row < logits.tile_rows(); ++row) {
    const auto mask = [&](std::uint32_t index) {
      return layer::Fetch{masks, (index * logits.tile_rows() + row) * tiles, tiles};
    };
    for (std::uint32_t choice = 0; choice < choices; ++choice) {
      jobs.push_back({.inputs = {{{values, logits.page(row, 0), tiles}, mask(choice), mask(choices), ones}}});
      jobs.back().store({out, result.page(row, choice)});
    }
  }
  stage.run(std::move(jobs));
}

std::shared_ptr<const RowOrder> order_by_choice(std::uint32_t tokens, std::uint32_t per_token) {
  if (per_token == 1) return nullptr;
  const std::uint32_t stride = round_up(tokens, kTileSide);
  RowOrder order = {.rows = per_token * stride};
  for (std::uint32_t row = 0; row < tokens * per_token; ++row)
    order.places.push_back(row % per_token * stride + row / per_token);
  return std::make_shared<const RowOrder>(std::move(order));
}

void add_weighted_sum(StageList& stages, const std::string& name, const TiledActivation& input,
                      const TiledActivation& weights, const TiledActivation& result) {
  JobStage stage(stages, name, "sum");
  const std::uint32_t values = stage.reads(input.buffer);
  const std::uint32_t factors = stage.reads(weights.buffer);
  const std::uint32_t out = stage.writes(result.buffer);
  const std::uint32_t strip = stage.tiles_per_job(result.buffer.pages, layer::kSectionTiles);
  stage.input(layer::kFirst, "choices", strip);
  stage.input(layer::kSecond, "weights", 1);
  TileJobs jobs;
  for (std::uint32_t row = 0; row < result.tile_rows(); ++row) {
    for_each_strip(result.tile_columns(), strip, [&](std::uint32_t column, std::uint32_t count) {
      jobs.push_back({.inputs = {{{values, input.page(row, column), count, 1, result.tile_rows() * input.across},
                                  {factors, weights.page(row, 0), 1, 1, 1}}},
                      .steps = weights.shape.heads,
                      .columns = count});
      jobs.back().store({out, result.page(row, column)});
    });
  }
  stage.run(std::move(jobs));
}

}  // namespace attnsim
