#include "kernels/tensix/gemm/gemm_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/gemm/bank_readers.h"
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

GemmProgram::GemmProgram(const TensixPlanContext& context, const GemmOptions& options, std::uint32_t m, Matrix weights,
                         std::optional<Matrix> bias)
    : context_(context),
      options_(options),
      weights_(std::move(weights)),
      bias_(std::move(bias)),
      shape_{.m = tiles_for(m), .k = tiles_for(weights_.rows), .n = tiles_for(weights_.columns)} {
  const tensix::Cores grid = grid_cores(context);
  const CoreCoord corner = grid.back();
  const bool has_few_rows = shape_.m <= corner.y && !options.sharded;
  form_ = options.form.value_or(has_few_rows ? GemmForm::kStream : GemmForm::kBlock);
  if (options.sharded && (form_ != GemmForm::kBlock || options.splits > 1))
    throw InputError("activation_memory",
                     "activation_memory=l1 needs gemm_form=block, with one block of the result on each core");
  if (bias_ && (options.sharded || form_ == GemmForm::kPairs))
    throw NotModelled("gemm does not model a bias in the pairs form, or in the block form with activation_memory=l1");
  form_ == GemmForm::kDramSharded ? deal_shards(grid) : deal_rectangle(corner);
}

void GemmProgram::deal_shards(const tensix::Cores& grid) {
  share_rows_ = shape_.m;
  share_columns_ =
      ceil_div(shape_.n, std::min<std::uint32_t>(context_.chip.dram.banks * options_.readers_per_bank, grid.size()));
  choose_blocks();
  cores_ = bank_readers(context_.chip, grid, ceil_div(shape_.n, real_columns_ * shape_.column_blocks));
}

void GemmProgram::deal_rectangle(CoreCoord corner) {
  form_ == GemmForm::kBlock ? deal_blocks(corner.x + 1, corner.y + 1) : deal_columns(corner.x + 1, corner.y + 1);
  for (std::uint32_t y = 0; y <= last_core_.y; ++y) {
    for (std::uint32_t x = 0; x <= last_core_.x; ++x) cores_.push_back({x, y});
  }
  choose_blocks();
  shape_.in_pairs = form_ == GemmForm::kPairs ? 1 : 0;
  if (options_.storage.prepacked) shape_.packed_columns = ceil_div(shape_.n, shape_.columns);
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
  while (l1_bytes() + options_.l1_kept_bytes > context_.chip.l1_bytes) {
    const bool may_cut = options_.splits == 0 && !options_.sharded && shape_.rows * real_columns_ > 1;
    if (options_.depth == 0 && shape_.depth > (may_cut ? kUsualDepth / 2 : 1)) {
      set_depth(shape_.depth / 2);
    } else if (may_cut) {
      const bool cuts_rows = shape_.rows > real_columns_;
      cut_share(ceil_div(share_rows_, shape_.rows - (cuts_rows ? 1 : 0)),
                ceil_div(share_columns_, real_columns_ - (cuts_rows ? 0 : 1)));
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
  real_columns_ = shape_.columns;
  // As in tt-metal, a shard's width is padded to a few wide Dst sections, since it may well be a prime.
  if (form_ == GemmForm::kDramSharded) shape_.columns = round_up(real_columns_, ceil_div(real_columns_, dst_slots()));
  choose_dst_section();
}

std::uint32_t GemmProgram::dst_slots() const {
  return std::max(context_.chip.engines.dst_tiles / (options_.compute.fp32_dst ? 4 : 2), 1U);
}

/// The largest that divides the block, and then the squarest. A shard is packed in order, so a row at a time.
void GemmProgram::choose_dst_section() {
  const std::uint32_t slots = dst_slots();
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
  const std::uint32_t right_blocks = form_ == GemmForm::kDramSharded ? gemm::kShardBufferBlocks : 2;
  add_tile_buffer(program, cores_, gemm::kRight, "right", right_blocks * depth * shape_.columns,
                  {weight_format(options_.storage)});
  if (!stays_in_dst() && shape_.depth < shape_.k) {
    add_tile_buffer(program, cores_, gemm::kPartial, "partial", block,
                    {options_.compute.fp32_dst ? DataFormat::kFp32 : DataFormat::kBf16});
  }
  if (bias_) add_tile_buffer(program, cores_, gemm::kBias, "bias", shape_.columns);
  add_tile_buffer(program, cores_, gemm::kOut, "out", block, {options_.format});
}

std::uint64_t GemmProgram::l1_bytes() const {
  tensix::Program trial;
  add_circular_buffers(trial);
  std::uint64_t bytes = context_.chip.l1_reserved_bytes + std::uint64_t{shape_.shard_blocks} * shape_.rows *
                                                              shape_.depth * TileFormat{options_.format}.bytes();
  for (const tensix::CircularBufferSpec& buffer : trial.circular_buffers) bytes += buffer.bytes();
  if (options_.interleaved_in_l1) {
    for (const std::uint64_t across : {shape_.k, shape_.n})
      bytes +=
          ceil_div<std::uint64_t>(shape_.m * across, context_.chip.core_count()) * TileFormat{options_.format}.bytes();
  }
  return bytes;
}

std::vector<tensix::Buffer> GemmProgram::left_buffers(const Matrix& activations) const {
  if (!options_.sharded) {
    tensix::Buffer tiles = tiled_buffer("activations", activations, options_.format);
    if (options_.interleaved_in_l1) tiles.placement = tensix::Placement::kL1Interleaved;
    return {tiles};
  }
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

/// Page i is the shard of core i, and so lies in that core's bank.
tensix::Buffer GemmProgram::shard_buffer() const {
  const TileFormat format = {weight_format(options_.storage)};
  const std::uint64_t bytes = std::uint64_t{shape_.k} * real_columns_ * shape_.column_blocks * format.bytes();
  if (bytes > std::min<std::uint64_t>(context_.chip.dram.bank_bytes, INT32_MAX))
    throw InputError(fmt::format("the weights do not fit in DRAM: one bank's shard would take {} MiB", bytes >> 20));
  const auto fill = [weights = weights_, k = shape_.k, columns = real_columns_](std::uint64_t index, Tile& tile) {
    read_tile(weights, index / columns % k, index / columns / k * columns + index % columns, tile);
  };
  return {.name = "weights",
          .pages = cores_.size(),
          .page_bytes = static_cast<std::uint32_t>(bytes),
          .content = tile_content(format, fill),
          .read_only = true};
}

std::vector<std::uint32_t> GemmProgram::arguments_of(CoreCoord core) const {
  const auto node = [&](CoreCoord of) { return packed_node(context_.chip, of); };
  const std::uint32_t index = std::ranges::find(cores_, core) - cores_.begin();
  const std::uint32_t columns = real_columns_ * shape_.column_blocks;
  gemm::Place place = {.first_column = index * columns,
                       .left = {static_cast<std::uint32_t>(cores_.size()), index, node({0, 0}), node(last_core_)},
                       .right = {1, 0, node(core), node(core)}};
  if (form_ == GemmForm::kDramSharded) place.left = place.right;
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

void GemmProgram::add_storage(tensix::Program& program) const {
  add_circular_buffers(program);
  for (std::uint32_t id = 0; id < gemm::kSemaphores; ++id) program.semaphores.push_back({id, cores_, 0});
  program.buffers.push_back(form_ == GemmForm::kDramSharded ? shard_buffer() : weight_buffer());
  if (!bias_) return;
  const auto every_row = [read = bias_->read](std::uint32_t /*row*/, std::uint32_t column, std::span<float> values) {
    read(0, column, values);
  };
  program.buffers.push_back(tiled_buffer("bias", {kTileSide, bias_->columns, every_row}));
}

void GemmProgram::build(tensix::Program& program) const {
  const bool in_l1 = options_.interleaved_in_l1;
  add_storage(program);
  if (!options_.sharded) {
    program.buffers.push_back({.name = "result",
                               .placement = program.buffers.front().placement,
                               .pages = std::uint64_t{shape_.m} * shape_.n,
                               .page_bytes = TileFormat{options_.format}.bytes()});
  }
  assign_addresses(context_.chip, program);
  add_kernels(program, {program.buffers.front().address, shape_.k, in_l1},
              {options_.sharded ? 0 : program.buffers.back().address, shape_.n, in_l1});
}

void GemmProgram::build_between(tensix::Program& program, const TiledOperand& left, const TiledOperand& result) const {
  add_storage(program);
  assign_addresses(context_.chip, program);
  add_kernels(program, left, result);
}

void GemmProgram::add_kernels(tensix::Program& program, const TiledOperand& left, const TiledOperand& result) const {
  const auto own = [&](std::string_view name) {
    return std::ranges::find(program.buffers.rbegin(), program.buffers.rend(), name, &tensix::Buffer::name);
  };
  gemm::Shape shape = shape_;
  shape.left_address = left.address;
  shape.right_address = own("weights")->address;
  shape.out_address = result.address;
  const gemm::Extras extras = {.columns = real_columns_,
                               .shard_bytes = form_ == GemmForm::kDramSharded ? own("weights")->page_bytes : 0,
                               .left_across = left.across,
                               .left_in_l1 = left.in_l1 ? 1U : 0U,
                               .out_across = result.across,
                               .out_in_l1 = result.in_l1 ? 1U : 0U,
                               .bias_address = bias_ ? own("bias")->address : 0};
  std::set<std::string_view> extended;
  if (extras.shard_bytes != 0 || bias_ || left.in_l1 || result.in_l1 || left.across != shape_.k ||
      result.across != shape_.n)
    extended = {"reader", "writer"};
  if (bias_) extended.insert("compute");

  tensix::KernelSpec kernel = {.cores = cores_, .compute = options_.compute};
  append_words(kernel.common_arguments, shape);
  if (!extended.empty()) append_words(kernel.common_arguments, extras);
  for (const CoreCoord core : cores_) kernel.arguments.push_back(arguments_of(core));
  if (form_ == GemmForm::kDramSharded) {
    const std::vector<std::uint32_t> channels = request_channels(context_.chip, cores_);
    for (std::size_t core = 0; core < cores_.size(); ++core) kernel.arguments[core].push_back(channels[core]);
  }
  add_usual_parts(context_, program, "gemm", kernel, extended, options_.takes_own_parts);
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
  const char* memory = options_.interleaved_in_l1 ? ", interleaved in L1" : "";
  if (form_ == GemmForm::kPairs)
    return fmt::format("{} for each barrier, on {}", counted(shape_.depth, "tile pair"), cores);
  if (form_ == GemmForm::kDramSharded) {
    return fmt::format("dram_sharded form on {} beside the banks: blocks of {}x{} tiles, {} deep{}", cores, shape_.rows,
                       real_columns_, shape_.depth, memory);
  }
  return fmt::format("{} form on {}: blocks of {}x{} tiles, {} deep{}", form_ == GemmForm::kStream ? "stream" : "block",
                     cores, shape_.rows, shape_.columns, shape_.depth, options_.sharded ? ", sharded in L1" : memory);
}

}  // namespace attnsim
