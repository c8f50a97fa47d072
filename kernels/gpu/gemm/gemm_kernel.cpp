#include "kernels/gpu/gemm/gemm_kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"
#include "kernels/gpu/common/buffers.h"

namespace attnsim::gemm {
namespace {

using gpu::Element;
using gpu::Task;

constexpr std::uint32_t kSumsInGroup = 512;

/// Of a stage of weights, as TMA is told of them.
std::uint32_t weight_row_bytes(const WeightFormat& format) {
  if (!format.prepacked) return format.bytes_of(format.tile_k());
  return format.bytes_of(format.wide_rows ? 256 : 32);
}

/// The result is taken as one long row, of which each group has a part.
Task add_splits(gpu::WarpGroup& group, const Pipeline& kernel) {
  const Tiling& tiling = kernel.tiling;
  const std::int64_t values = std::int64_t{tiling.shape.m} * tiling.shape.n;
  const std::int64_t first = std::int64_t{group.cta()} * kSumsInGroup;
  const auto count = static_cast<std::uint32_t>(std::min<std::int64_t>(kSumsInGroup, values - first));
  const std::uint32_t at_once = std::min(tiling.splits, 8U);
  gpu::Fragment parts = group.fragment(at_once, kSumsInGroup, at_once);
  gpu::Fragment total = group.fragment(1, kSumsInGroup, 1);
  const auto add_parts = [&](std::uint32_t /*row*/, std::uint32_t column, float sum) {
    for (std::uint32_t part = 0; part < at_once; ++part) sum += parts.at(part, column);
    return sum;
  };
  group.issue(kNextPiece);
  group.fill(total, 0);
  co_await group.wait_for_previous_launch();
  for (std::uint32_t split = 0; split < tiling.splits; split += at_once) {
    const gpu::Rows rows = {kernel.partial_sums + 4 * (split * values + first),
                            std::min(at_once, tiling.splits - split), 4 * count, 4 * values};
    co_await group.load(parts, rows, Element::kFloat);
    group.map(total, {.fma = static_cast<double>(at_once)}, add_parts, &parts);
  }
  co_await group.store({kernel.result.first + 2 * first, 1, 2 * count}, total, Element::kBf16);
}

gpu::Launch main_launch(const std::string& name, Pipeline kernel) {
  const Tiling& tiling = kernel.tiling;
  const WeightFormat& format = kernel.weights.format;
  gpu::Launch launch = {.name = name, .ctas = tiling.ctas, .groups = {"producer"}, .registers = 168};
  for (std::uint32_t i = 0; i < tiling.consumers; ++i) launch.groups.push_back(fmt::format("consumer{}", i));
  const std::uint32_t width = weight_row_bytes(format);
  kernel.staged_weights = launch.shared({"weights", format.bytes_of(tiling.tile_n * format.tile_k()) / width, width,
                                         tiling.stages, true, format.input()});
  kernel.staged_activations =
      launch.shared({"activations", tiling.tile_m, 2 * kTileK, tiling.stages, true, format.input()});
  if (format.converted()) {
    kernel.staged_scales =
        launch.shared({"scales", format.groups_in_stage(), format.scale_bytes() * tiling.tile_n, tiling.stages});
  }
  if (format.zero_points)
    kernel.staged_zeros = launch.shared({"zeros", format.groups_in_stage(), 2 * tiling.tile_n, tiling.stages});
  kernel.full = launch.mbarrier("full", kernel.gathers() ? 1 + gpu::kGroupThreads : 1, tiling.stages);
  kernel.empty = launch.mbarrier("empty", tiling.consumers, tiling.stages);
  launch.body = [kernel](gpu::WarpGroup& group) {
    return group.index() == 0 ? produce(group, kernel) : consume(group, kernel);
  };
  return launch;
}

Shape shape_of(const Product& product) {
  Shape shape = {product.input.rows, product.weights.n, product.weights.k};
  shape.may_split = product.problems.empty() && product.result.pitch == shape.n;
  for (const Problem& problem : product.problems)
    shape.problem_rows.push_back(problem.input_rows.empty() ? shape.m : problem.input_rows.size());
  if (!product.problems.empty()) shape.m = std::ranges::max(shape.problem_rows);
  return shape;
}

void add_row_lists(gpu::Program& program, const std::string& name, Pipeline& kernel) {
  std::vector<std::uint32_t> all(kernel.input.rows);
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::int32_t> inputs;
  std::vector<std::int32_t> results;
  for (const Problem& problem : kernel.problems) {
    kernel.list_starts.push_back(inputs.size());
    const bool listed = !problem.input_rows.empty();
    std::ranges::copy(listed ? problem.input_rows : all, std::back_inserter(inputs));
    std::ranges::copy(listed ? problem.result_rows : all, std::back_inserter(results));
  }
  inputs.insert(inputs.end(), results.begin(), results.end());
  kernel.row_lists = program.add(table_buffer(name + "_rows", inputs, results.size()));
}

}  // namespace

Task Pipeline::find_rows(gpu::WarpGroup& group, RowList list, const Piece& piece, std::uint32_t first,
                         std::uint32_t count, std::vector<std::int64_t>& offsets) const {
  const DeviceMatrix& matrix = list == RowList::kInput ? input : result;
  std::vector<std::int32_t> rows(count);
  std::iota(rows.begin(), rows.end(), list_starts[piece.problem] + first);
  co_await group.look_up(row_lists, static_cast<std::int64_t>(list), rows);
  offsets.clear();
  for (const std::int64_t row : rows) offsets.push_back(row * matrix.pitch * bytes_of(matrix.element));
}

Tiling add_product(gpu::Program& program, const std::string& name, const Product& product, const gpu::ChipSpec& chip,
                   const TilingChoices& choices) {
  Tiling tiling = Tiling::choose(shape_of(product), product.weights.format, choices, chip);
  const std::uint64_t values = std::uint64_t{tiling.shape.m} * tiling.shape.n;
  Pipeline kernel = {product, tiling};
  if (kernel.problems.empty()) kernel.problems.emplace_back();
  if (std::ranges::any_of(kernel.problems, [](const Problem& problem) { return !problem.input_rows.empty(); }))
    add_row_lists(program, name, kernel);
  if (tiling.splits > 1) {
    kernel.partial_sums =
        program.add({.name = name + "_partial", .bytes = 4 * values * tiling.splits, .written_once = true});
  } else if (const std::uint64_t slots = tiling.chained_tiles * tiling.cluster(); slots != 0) {
    kernel.partial_sums = program.add({.name = name + "_partial", .bytes = 4 * slots * tiling.tile_m * tiling.tile_n});
    kernel.steps_summed = program.add({.name = name + "_locks", .bytes = 4 * slots * tiling.consumers});
  }
  program.launches.push_back(main_launch(name, kernel));
  if (tiling.splits == 1) return tiling;
  program.launches.push_back({.name = name,
                              .ctas = ceil_div(values, kSumsInGroup),
                              .groups = {"reduction"},
                              .registers = 48,
                              .dependent = true,
                              .body = [kernel](gpu::WarpGroup& group) { return add_splits(group, kernel); }});
  return tiling;
}

}  // namespace attnsim::gemm
