#include "kernels/gpu/gemm/gemm_kernel.h"

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "models/gpu/sm/copy_limits.h"

namespace attnsim::gemm {
namespace {

using gpu::Element;
using gpu::Task;

constexpr std::uint32_t kSumsInGroup = 512;

/// Of a stage of weights, as TMA is told of them.
std::uint32_t weight_row_bytes(const WeightFormat& format) {
  if (!format.prepacked) return format.bytes_of(kTileK);
  return format.bytes_of(format.wide_rows ? 256 : 32);
}

/// One k tile of an operand that has a row of k for each m or n.
gpu::Rows k_tile(gpu::Global matrix, std::uint32_t pitch, std::uint32_t first_row, std::uint32_t rows,
                 std::uint32_t step, std::uint32_t width) {
  return {matrix + (std::int64_t{first_row} * pitch + step * width), rows, std::min(width, pitch - step * width),
          pitch};
}

Task load_step(gpu::WarpGroup& group, const Pipeline& kernel, Piece piece, std::uint32_t step, std::uint32_t stage) {
  const Tiling& tiling = kernel.tiling;
  const WeightFormat& format = kernel.format;
  const Shape& shape = tiling.shape;
  const std::uint32_t tokens = std::min(tiling.tile_m, shape.m - piece.first_m);
  const std::uint32_t outputs = std::min(tiling.tile_n, shape.n - piece.first_n);
  const std::uint32_t depth = padded_depth(shape.k);
  const std::uint32_t width = kernel.staged_weights.bytes;
  gpu::Rows weights = k_tile(kernel.weights.values, format.bytes_of(depth), piece.first_n, outputs, step, width);
  if (format.prepacked) {
    const auto start = static_cast<std::int64_t>(PackedLayout().offset(piece.first_n, step * kTileK, shape.n));
    weights = {kernel.weights.values + start * format.bits / 8, format.bytes_of(outputs * kTileK) / width, width,
               width};
  }
  const gpu::Rows activations = k_tile(kernel.activations, 2 * depth, piece.first_m, tokens, step, 2 * kTileK);
  const gpu::Barrier full = kernel.full[stage];
  std::uint32_t bytes = 0;
  for (const gpu::Shared& part :
       {kernel.staged_weights, kernel.staged_activations, kernel.staged_scales, kernel.staged_zeros})
    bytes += part.rows * part.bytes;

  co_await group.arrive_expecting(full, bytes);
  // Prepacked weights are contiguous. Others take a copy for each box.
  const gpu::Shared target = kernel.staged_weights[stage];
  const std::uint32_t box_rows = format.prepacked ? target.rows : gpu::kMostBoxRows;
  for (std::uint32_t row = 0; row < target.rows; row += box_rows) {
    const gpu::Rows box = {weights.first + row * weights.stride,
                           std::min(box_rows, weights.count - std::min(weights.count, row)), weights.bytes,
                           weights.stride};
    co_await group.tma_multicast(target.row_range(row, std::min(box_rows, target.rows - row)), box, full,
                                 tiling.cluster_m);
  }
  co_await group.tma_multicast(kernel.staged_activations[stage], activations, full, tiling.cluster_n);
  if (!format.quantised()) co_return;
  const std::int64_t in_table = 2 * (std::int64_t{format.group_of(step * kTileK)} * shape.n + piece.first_n);
  co_await group.tma(kernel.staged_scales[stage], {kernel.weights.scales + in_table, 1, 2 * outputs}, full);
  if (format.zero_points)
    co_await group.tma(kernel.staged_zeros[stage], {kernel.weights.zeros + in_table, 1, 2 * outputs}, full);
}

Task produce(gpu::WarpGroup& group, const Pipeline& kernel) {
  const std::uint32_t stages = kernel.tiling.stages;
  const std::vector<Piece> pieces = kernel.tiling.pieces(group.cta());
  group.issue(kEntry);
  co_await group.sync_threads();
  std::uint32_t use = 0;
  for (const Piece& piece : pieces) {
    group.issue(kNextPiece);
    for (std::uint32_t step = piece.first_step; step < piece.end_step; ++step, ++use) {
      co_await group.wait(kernel.empty[use % stages], (use / stages + 1) % 2);
      co_await load_step(group, kernel, piece, step, use % stages);
    }
  }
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
  co_await group.store({kernel.result + 2 * first, 1, 2 * count}, total, Element::kBf16);
}

gpu::Launch main_launch(const std::string& name, Pipeline kernel) {
  const Tiling& tiling = kernel.tiling;
  const WeightFormat& format = kernel.format;
  gpu::Launch launch = {.name = name, .ctas = tiling.ctas, .groups = {"producer"}, .registers = 168};
  for (std::uint32_t i = 0; i < tiling.consumers; ++i) launch.groups.push_back(fmt::format("consumer{}", i));
  const std::uint32_t width = weight_row_bytes(format);
  kernel.staged_weights =
      launch.shared({"weights", format.bytes_of(tiling.tile_n * kTileK) / width, width, tiling.stages});
  kernel.staged_activations = launch.shared({"activations", tiling.tile_m, 2 * kTileK, tiling.stages});
  if (format.quantised()) kernel.staged_scales = launch.shared({"scales", 1, 2 * tiling.tile_n, tiling.stages});
  if (format.zero_points) kernel.staged_zeros = launch.shared({"zeros", 1, 2 * tiling.tile_n, tiling.stages});
  kernel.full = launch.mbarrier("full", 1, tiling.stages);
  kernel.empty = launch.mbarrier("empty", tiling.consumers, tiling.stages);
  launch.body = [kernel](gpu::WarpGroup& group) {
    return group.index() == 0 ? produce(group, kernel) : consume(group, kernel);
  };
  return launch;
}

}  // namespace

void add_launches(gpu::Program& program, const std::string& name, const Product& product) {
  const Tiling& tiling = product.tiling;
  const std::uint64_t values = std::uint64_t{tiling.shape.m} * tiling.shape.n;
  Pipeline kernel = {product};
  if (tiling.splits > 1) {
    kernel.partial_sums =
        program.add({.name = name + "_partial", .bytes = 4 * values * tiling.splits, .written_once = true});
  } else if (const std::uint64_t slots = tiling.chained_tiles * tiling.cluster(); slots != 0) {
    kernel.partial_sums = program.add({.name = name + "_partial", .bytes = 4 * slots * tiling.tile_m * tiling.tile_n});
    kernel.steps_summed = program.add({.name = name + "_locks", .bytes = 4 * slots * tiling.consumers});
  }
  program.launches.push_back(main_launch(name, kernel));
  if (tiling.splits == 1) return;
  program.launches.push_back({.name = name,
                              .ctas = ceil_div(values, kSumsInGroup),
                              .groups = {"reduction"},
                              .registers = 48,
                              .dependent = true,
                              .body = [kernel](gpu::WarpGroup& group) { return add_splits(group, kernel); }});
}

}  // namespace attnsim::gemm
