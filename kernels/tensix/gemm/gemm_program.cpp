#include "kernels/tensix/gemm/gemm_program.h"

#include <fmt/core.h>

#include <cmath>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/gemm/tiled_matrix.h"
#include "models/tensix/program/layout.h"

namespace attnsim {

using tensix::CoreCoord;

double product_tolerance(Fidelity fidelity, std::uint32_t roundings) {
  constexpr double kPerRounding = 0.003;
  return std::max(fidelity == Fidelity::kLoFi ? 0.08 : 0.02, kPerRounding * std::sqrt(roundings));
}

DataFormat weight_format(const WeightStorage& storage) {
  if (storage.bits == 16) return DataFormat::kBf16;
  return storage.bits == 8 ? DataFormat::kBfp8 : DataFormat::kBfp4;
}

GemmProgram::GemmProgram(const TensixPlanContext& context, const GemmOptions& options, std::uint32_t m, Matrix weights)
    : context_(context),
      options_(options),
      weights_(std::move(weights)),
      shape_{.m = tiles_for(m), .k = tiles_for(weights_.rows), .n = tiles_for(weights_.columns)} {
  const CoreCoord corner = grid_cores(context).back();
  const bool has_few_rows = shape_.m <= corner.y && !options.sharded;
  form_ = options.form.value_or(has_few_rows ? GemmForm::kStream : GemmForm::kBlock);
  if (options.sharded && (form_ != GemmForm::kBlock || options.splits > 1))
    throw InputError("activation_memory",
                     "activation_memory=l1 needs gemm_form=block, with one block of the result on each core");
  form_ == GemmForm::kBlock ? deal_blocks(corner.x + 1, corner.y + 1) : deal_columns(corner.x + 1, corner.y + 1);
  for (std::uint32_t y = 0; y <= last_core_.y; ++y) {
    for (std::uint32_t x = 0; x <= last_core_.x; ++x) cores_.push_back({x, y});
  }
  choose_blocks();
  shape_.in_pairs = form_ == GemmForm::kPairs ? 1 : 0;
  if (options.storage.prepacked) shape_.packed_columns = ceil_div(shape_.n, shape_.columns);
}

/// A multicast needs a rectangle, so the last few cores may have no columns of their own.
void GemmProgram::deal_columns(std::uint32_t width, std::uint32_t height) {
  share_rows_ = shape_.m;
  share_columns_ = ceil_div(shape_.n, width * height);
  const std::uint32_t needed = ceil_div(shape_.n, share_columns_);
  const std::uint32_t rows = ceil_div(needed, width);
  last_core_ = {ceil_div(needed, rows) - 1, rows - 1};
}

void GemmProgram::deal_blocks(std::uint32_t width, std::uint32_t height) {
  share_rows_ = ceil_div(shape_.m, height);
  share_columns_ = ceil_div(shape_.n, width);
  last_core_ = {ceil_div(shape_.n, share_columns_) - 1, ceil_div(shape_.m, share_rows_) - 1};
}

/// What the options leave open shrinks until the buffers fit: first the depth, then the block's longer side.
void GemmProgram::choose_blocks() {
  constexpr std::uint32_t kUsualDepth = 8;
  const auto set_depth = [&](std::uint32_t depth) {
    shape_.depth = std::min(depth, shape_.k);
    if (options_.sharded) shape_.shard_blocks = ceil_div(ceil_div(shape_.k, shape_.depth), last_core_.x + 1);
  };
  set_depth(options_.depth != 0 ? options_.depth : kUsualDepth);
  if (form_ == GemmForm::kPairs) return cut_share(share_rows_, share_columns_);
  cut_share(std::max(options_.splits, 1U), std::max(options_.splits, 1U));
  while (l1_bytes() > context_.chip.l1_bytes) {
    const bool may_cut = options_.splits == 0 && !options_.sharded && shape_.rows * shape_.columns > 1;
    if (options_.depth == 0 && shape_.depth > (may_cut ? kUsualDepth / 2 : 1)) {
      set_depth(shape_.depth / 2);
    } else if (may_cut) {
      const bool cuts_rows = shape_.rows > shape_.columns;
      cut_share(ceil_div(share_rows_, shape_.rows - (cuts_rows ? 1 : 0)),
                ceil_div(share_columns_, shape_.columns - (cuts_rows ? 0 : 1)));
    } else {
      return;
    }
  }
}

void GemmProgram::cut_share(std::uint32_t row_blocks, std::uint32_t column_blocks) {
  shape_.rows = ceil_div(share_rows_, row_blocks);
  shape_.columns = ceil_div(share_columns_, column_blocks);
  shape_.row_blocks = ceil_div(share_rows_, shape_.rows);
  shape_.column_blocks = ceil_div(share_columns_, shape_.columns);
  choose_dst_section();
}

/// The largest that divides the block, and then the squarest. A shard is packed in order, so a row at a time.
void GemmProgram::choose_dst_section() {
  const std::uint32_t slots = context_.chip.engines.dst_tiles / (options_.compute.fp32_dst ? 4 : 2);
  const auto merit = [](std::uint32_t rows, std::uint32_t columns) {
    return std::pair(rows * columns, std::min(rows, columns));
  };
  shape_.dst_rows = shape_.dst_columns = 1;
  for (std::uint32_t rows = 1; rows <= (options_.sharded ? 1 : slots); ++rows) {
    for (std::uint32_t columns = 1; rows * columns <= slots; ++columns) {
      if (shape_.rows % rows != 0 || shape_.columns % columns != 0) continue;
      if (merit(rows, columns) > merit(shape_.dst_rows, shape_.dst_columns))
        std::tie(shape_.dst_rows, shape_.dst_columns) = std::pair(rows, columns);
    }
  }
}

void GemmProgram::add_circular_buffers(tensix::Program& program) const {
  const std::uint64_t depth = shape_.depth;
  const std::uint64_t block = std::uint64_t{shape_.rows} * shape_.columns;
  add_tile_buffer(program, cores_, gemm::kLeft, "left", 2 * depth * shape_.rows, {options_.format});
  add_tile_buffer(program, cores_, gemm::kRight, "right", 2 * depth * shape_.columns,
                  {weight_format(options_.storage)});
  if (!stays_in_dst() && shape_.depth < shape_.k) {
    add_tile_buffer(program, cores_, gemm::kPartial, "partial", block,
                    {options_.compute.fp32_dst ? DataFormat::kFp32 : DataFormat::kBf16});
  }
  add_tile_buffer(program, cores_, gemm::kOut, "out", block, {options_.format});
}

std::uint64_t GemmProgram::l1_bytes() const {
  tensix::Program trial;
  add_circular_buffers(trial);
  std::uint64_t bytes = context_.chip.l1_reserved_bytes + std::uint64_t{shape_.shard_blocks} * shape_.rows *
                                                              shape_.depth * TileFormat{options_.format}.bytes();
  for (const tensix::CircularBufferSpec& buffer : trial.circular_buffers) bytes += buffer.bytes();
  return bytes;
}

std::vector<tensix::Buffer> GemmProgram::left_buffers(const Matrix& activations) const {
  if (!options_.sharded) return {tiled_buffer("activations", activations, options_.format)};
  std::vector<tensix::Buffer> shards;
  for (const CoreCoord core : cores_) {
    const auto fill = [activations, core, shape = shape_](std::uint64_t index, Tile& tile) {
      const std::uint32_t block = core.x * shape.shard_blocks + index / shape.depth / shape.rows;
      read_tile(activations, core.y * shape.rows + index / shape.depth % shape.rows,
                block * shape.depth + index % shape.depth, tile);
    };
    shards.push_back({.name = fmt::format("activations[{}]", core.name()),
                      .placement = tensix::Placement::kL1,
                      .cores = {core},
                      .pages = std::uint64_t{shape_.shard_blocks} * shape_.rows * shape_.depth,
                      .page_bytes = TileFormat{options_.format}.bytes(),
                      .content = tile_content({options_.format}, fill),
                      .read_only = true});
  }
  return shards;
}

/// Prepacked, each block that a core reads is one page.
tensix::Buffer GemmProgram::weight_buffer() const {
  const TileFormat format = {weight_format(options_.storage)};
  if (shape_.packed_columns == 0) return tiled_buffer("weights", weights_, format.data);
  const auto fill = [weights = weights_, shape = shape_](std::uint64_t index, Tile& tile) {
    const std::uint64_t block = index / shape.columns / shape.depth;
    read_tile(weights, block / shape.packed_columns * shape.depth + index / shape.columns % shape.depth,
              block % shape.packed_columns * shape.columns + index % shape.columns, tile);
  };
  return {.name = "weights",
          .pages = std::uint64_t{ceil_div(shape_.k, shape_.depth)} * shape_.packed_columns,
          .page_bytes = shape_.depth * shape_.columns * format.bytes(),
          .content = tile_content(format, fill),
          .read_only = true};
}

std::vector<std::uint32_t> GemmProgram::arguments_of(CoreCoord core) const {
  const auto node = [&](CoreCoord of) { return packed_node(context_.chip, of); };
  const std::uint32_t index = core.y * (last_core_.x + 1) + core.x;
  const std::uint32_t columns = shape_.columns * shape_.column_blocks;
  gemm::Place place = {.first_column = index * columns,
                       .left = {static_cast<std::uint32_t>(cores_.size()), index, node({0, 0}), node(last_core_)},
                       .right = {1, 0, node(core), node(core)}};
  if (form_ == GemmForm::kBlock) {
    place = {.first_row = core.y * shape_.rows * shape_.row_blocks,
             .first_column = core.x * columns,
             .left = {last_core_.x + 1, core.x, node({0, core.y}), node({last_core_.x, core.y})},
             .right = {last_core_.y + 1, core.y, node({core.x, 0}), node({core.x, last_core_.y})}};
  }
  std::vector<std::uint32_t> words;
  append_words(words, place);
  for (std::uint32_t x = 0; options_.sharded && x <= last_core_.x; ++x) words.push_back(node({x, core.y}));
  return words;
}

void GemmProgram::build(tensix::Program& program) const {
  add_circular_buffers(program);
  for (std::uint32_t id = 0; id < gemm::kSemaphores; ++id) program.semaphores.push_back({id, cores_, 0});
  const std::size_t weights = program.buffers.size();
  program.buffers.push_back(weight_buffer());
  if (!options_.sharded) {
    program.buffers.push_back({.name = "result",
                               .pages = std::uint64_t{shape_.m} * shape_.n,
                               .page_bytes = TileFormat{options_.format}.bytes()});
  }
  assign_addresses(context_.chip, program);

  gemm::Shape shape = shape_;
  shape.left_address = program.buffers.front().address;
  shape.right_address = program.buffers[weights].address;
  shape.out_address = options_.sharded ? 0 : program.buffers.back().address;
  tensix::KernelSpec kernel = {.cores = cores_, .compute = options_.compute};
  append_words(kernel.common_arguments, shape);
  for (const CoreCoord core : cores_) kernel.arguments.push_back(arguments_of(core));
  for (const auto& [part, unit] : kUsualParts) {
    kernel.first_unit = unit;
    if (options_.takes_own_parts) {
      add_part(context_, program, "gemm", part, kernel);
    } else {
      add_builtin(program, fmt::format("gemm/{}", part), kernel);
    }
  }
}

std::pair<tensix::Buffer, std::uint64_t> GemmProgram::locate_result(const tensix::Program& program, std::uint32_t row,
                                                                    std::uint32_t column) const {
  if (!options_.sharded) return {program.buffers.back(), std::uint64_t{row} * shape_.n + column};
  const tensix::CircularBufferSpec& out = program.circular_buffers.back();
  return {{.name = "result",
           .placement = tensix::Placement::kL1,
           .cores = {{column / shape_.columns, row / shape_.rows}},
           .pages = out.pages,
           .page_bytes = out.page_bytes,
           .address = out.address},
          row % shape_.rows * shape_.columns + column % shape_.columns};
}

std::uint32_t GemmProgram::roundings() const {
  if (options_.compute.fp32_dst) return 1;
  return stays_in_dst() ? shape_.k : 2 * shape_.depth + ceil_div(shape_.k, shape_.depth);
}

std::string GemmProgram::describe() const {
  const std::string cores = counted(static_cast<std::int64_t>(cores_.size()), "core");
  if (form_ == GemmForm::kPairs)
    return fmt::format("{} for each barrier, on {}", counted(shape_.depth, "tile pair"), cores);
  return fmt::format("{} form on {}: blocks of {}x{} tiles, {} deep{}", form_ == GemmForm::kStream ? "stream" : "block",
                     cores, shape_.rows, shape_.columns, shape_.depth, options_.sharded ? ", sharded in L1" : "");
}

}  // namespace attnsim
