#include "kernels/tensix/layer/stage_list.h"

#include <fmt/core.h>

#include <bit>

#include "base/arithmetic.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/gemm/tiled_matrix.h"
#include "models/tensix/program/layout.h"

namespace attnsim {

using tensix::Buffer;
using tensix::Program;
using tensix::Unit;

StageList::StageList(const TensixPlanContext& context, Program& whole, const Program& placed, std::uint32_t batch)
    : context_(context),
      whole_(whole),
      grid_(grid_cores(context)),
      batch_(batch),
      dram_end_(dram_end(context.chip, placed)) {}

std::uint32_t StageList::tile_rows() const { return tiles_for(batch_); }

Buffer StageList::place(Buffer buffer) {
  Program alone = {.buffers = {std::move(buffer)}, .dram_start = dram_end_};
  assign_addresses(context_.chip, alone);
  dram_end_ = dram_end(context_.chip, alone);
  return alone.buffers.front();
}

Activation StageList::place_activation(std::string name, std::uint32_t across) {
  return {
      place(
          {.name = std::move(name), .pages = std::uint64_t{tile_rows()} * across, .page_bytes = TileFormat{}.bytes()}),
      across};
}

Program& StageList::begin(std::string name, std::vector<Buffer> reads, const std::vector<Buffer>& writes) {
  const std::size_t inputs = reads.size();
  Program stage = {.name = std::move(name), .buffers = std::move(reads), .dram_start = dram_end_};
  stage.buffers.insert(stage.buffers.end(), writes.begin(), writes.end());
  for (std::size_t i = 0; i < stage.buffers.size(); ++i) {
    stage.buffers[i].fixed_address = true;
    stage.buffers[i].read_only = i < inputs;
  }
  return whole_.stages.emplace_back(std::move(stage));
}

void StageList::add(Program stage) {
  whole_.sources.merge(stage.sources);
  whole_.stages.push_back(std::move(stage));
}

/// The small stages always run at full precision: their arithmetic takes no time to speak of.
tensix::KernelSpec StageList::deal(std::uint64_t units) const {
  const std::uint64_t each = ceil_div(units, grid_.size());
  tensix::KernelSpec kernel = {.compute = {.fidelity = Fidelity::kHiFi4, .fp32_dst = true}};
  for (std::uint64_t first = 0; first < units; first += each) {
    kernel.cores.push_back(grid_[kernel.cores.size()]);
    kernel.arguments.push_back(
        {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(std::min(first + each, units))});
  }
  return kernel;
}

void StageList::finish_with(tensix::KernelSpec kernel, std::initializer_list<std::pair<std::string_view, Unit>> parts) {
  Program& stage = whole_.stages.back();
  assign_addresses(context_.chip, stage);
  for (const auto& [part, unit] : parts) {
    kernel.first_unit = unit;
    add_builtin(stage, fmt::format("layer/{}", part), kernel);
  }
  whole_.sources.merge(stage.sources);
}

Activation StageList::norm(const std::string& name, const Activation& input, const Matrix& gains, double epsilon) {
  constexpr std::uint32_t kMostMembers = 16;
  const auto wanted = std::clamp<std::uint32_t>(grid_.size() / tile_rows(), 1, kMostMembers);
  const std::uint32_t pages = ceil_div(input.across, wanted);
  const std::uint32_t members = ceil_div(input.across, pages);
  tensix::KernelSpec kernel = deal(std::uint64_t{tile_rows()} * members);
  for (std::uint32_t core = 0; core < kernel.cores.size(); ++core) {
    std::vector<std::uint32_t>& words = kernel.arguments[core];
    const std::uint32_t member = core % members;
    const layer::NormShare share = {.rows = {words[0] / members, ceil_div(words[1], members)},
                                    .member = member,
                                    .columns = std::min(pages, input.across - member * pages)};
    words.clear();
    append_words(words, share);
    for (const tensix::CoreCoord other : std::span(kernel.cores).subspan(core - member, members))
      words.push_back(packed_node(context_.chip, other));
  }

  const Buffer gain_tiles = place(tiled_buffer(name + ".gains", gains));
  const Buffer ones = place({.name = name + ".ones",
                             .pages = 1,
                             .page_bytes = TileFormat{}.bytes(),
                             .content = tile_content({}, [](std::uint64_t, Tile& tile) { tile.values.fill(1); })});
  Activation result = place_activation(name + ".result", input.across);
  Program& stage = begin(name, {input.buffer, gain_tiles, ones}, {result.buffer});
  add_tile_buffer(stage, kernel.cores, layer::kFirst, "input", pages);
  add_tile_buffer(stage, kernel.cores, layer::kSecond, "gains", pages);
  add_tile_buffer(stage, kernel.cores, layer::kConstant, "ones", 1);
  add_tile_buffer(stage, kernel.cores, layer::kPartial, "own_squares", 1);
  add_tile_buffer(stage, kernel.cores, layer::kPartials, "all_squares", members);
  add_tile_buffer(stage, kernel.cores, layer::kScale, "scale", 1);
  add_tile_buffer(stage, kernel.cores, layer::kScratch, "scaled", 1);
  add_tile_buffer(stage, kernel.cores, layer::kOut, "out", 2);
  stage.semaphores.push_back({0, kernel.cores, 0});
  const layer::Norm arguments = {
      .input_address = input.buffer.address,
      .gains_address = gain_tiles.address,
      .ones_address = ones.address,
      .result_address = result.buffer.address,
      .across = input.across,
      .members = members,
      .pages = pages,
      .inverse_width_bits = std::bit_cast<std::uint32_t>(1 / static_cast<float>(gains.columns)),
      .epsilon_bits = std::bit_cast<std::uint32_t>(static_cast<float>(epsilon))};
  finish(std::move(kernel), arguments,
         {{"reader_norm", Unit::kNcrisc}, {"compute_norm", Unit::kTrisc0}, {"writer_norm", Unit::kBrisc}});
  return result;
}

Activation StageList::project(const std::string& name, const Activation& input, const Matrix& weights,
                              const GemmOptions& options) {
  const GemmProgram gemm(context_, options, batch_, weights);
  Program& stage = begin(name, {input.buffer}, {});
  gemm.build(stage);
  for (Buffer& buffer : std::span(stage.buffers).subspan(1)) buffer.name = name + "." + buffer.name;
  dram_end_ = dram_end(context_.chip, stage);
  most_roundings_ = std::max(most_roundings_, gemm.roundings());
  whole_.sources.merge(stage.sources);
  return {stage.buffers.back(), tiles_for(weights.columns)};
}

Activation StageList::residual(const std::string& name, const Activation& first, const Activation& second) {
  Activation result = place_activation(name + ".result", first.across);
  begin(name, {first.buffer, second.buffer}, {result.buffer});
  add_elementwise({first.operand(), second.operand(), result.operand(), 0});
  return result;
}

Activation StageList::gate(const std::string& name, const Activation& halves) {
  Activation result = place_activation(name + ".result", halves.across / 2);
  begin(name, {halves.buffer}, {result.buffer});
  add_elementwise({halves.operand(), halves.operand(result.across), result.operand(), 1});
  return result;
}

void StageList::add_elementwise(const layer::Elementwise& arguments) {
  tensix::KernelSpec kernel = deal(std::uint64_t{tile_rows()} * arguments.result.across);
  Program& stage = whole_.stages.back();
  add_tile_buffer(stage, kernel.cores, layer::kFirst, "first", 2 * layer::kChunkTiles);
  add_tile_buffer(stage, kernel.cores, layer::kSecond, "second", 2 * layer::kChunkTiles);
  add_tile_buffer(stage, kernel.cores, layer::kOut, "out", 2);
  finish(std::move(kernel), arguments,
         {{"reader_elementwise", Unit::kNcrisc},
          {"compute_elementwise", Unit::kTrisc0},
          {"writer_elementwise", Unit::kBrisc}});
}

}  // namespace attnsim
