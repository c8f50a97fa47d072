#include "kernels/tensix/layer/stage_list.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "kernels/tensix/common/parts.h"
#include "models/tensix/program/layout.h"

namespace attnsim {

using tensix::Buffer;
using tensix::Program;

StageList::StageList(const TensixPlanContext& context, Program& whole, bool keeps_l1)
    : context_(context),
      whole_(whole),
      grid_(grid_cores(context)),
      l1_budget_(keeps_l1 ? context.chip.l1_bytes / 4 : 0) {}

Buffer StageList::place_in_dram(Buffer buffer) {
  Program alone = {.buffers = {std::move(buffer)}, .dram_start = dram_end_};
  assign_addresses(context_.chip, alone);
  reserve(alone);
  alone.buffers.front().fixed_address = true;
  return alone.buffers.front();
}

/// No buffer gets more than a sixth of the budget, so that a large one does not crowd out the small ones after it.
Buffer StageList::place_near(Buffer buffer) {
  constexpr std::uint32_t kGapBytes = 64;
  const std::uint64_t bytes = ceil_div(buffer.pages, context_.chip.core_count()) * buffer.page_bytes + kGapBytes;
  if (bytes > std::min(l1_budget_ / 6, l1_budget_ - l1_kept_bytes_)) {
    ++spilled_;
    return place_in_dram(std::move(buffer));
  }
  buffer.address = (context_.chip.l1_bytes - l1_kept_bytes_ - bytes) / kGapBytes * kGapBytes;
  buffer.placement = tensix::Placement::kL1Interleaved;
  buffer.fixed_address = true;
  l1_kept_bytes_ = context_.chip.l1_bytes - buffer.address;
  return buffer;
}

std::vector<TiledActivation> StageList::place_results(const std::vector<ops::Activation>& shapes,
                                                      const std::shared_ptr<const RowOrder>& order) {
  std::vector<TiledActivation> results;
  std::uint32_t across = 0;
  std::string name = prefix;
  for (const ops::Activation& shape : shapes) {
    name += (results.empty() ? "" : "+") + shape.name;
    results.push_back({.shape = shape, .order = order, .first_column = across});
    across += results.back().tile_columns();
  }
  const Buffer buffer = place_near({.name = std::move(name),
                                    .pages = std::uint64_t{results.front().tile_rows()} * across,
                                    .page_bytes = TileFormat{}.bytes()});
  for (TiledActivation& result : results) {
    result.buffer = buffer;
    result.across = across;
  }
  return results;
}

TiledActivation StageList::place_result(const ops::Activation& shape, const std::shared_ptr<const RowOrder>& order) {
  return place_results({shape}, order).front();
}

void StageList::make_room_in(Program& stage) const {
  stage.dram_start = dram_end_;
  stage.l1_kept_bytes = l1_kept_bytes_;
}

void StageList::reserve(const Program& stage) { dram_end_ = std::max(dram_end_, dram_end(context_.chip, stage)); }

Program StageList::begin(std::string name, const std::vector<Buffer>& reads, const std::vector<Buffer>& writes) const {
  Program stage = {.name = std::move(name)};
  make_room_in(stage);
  const auto list = [&](Buffer buffer, bool read_only) {
    const auto is_same = [&](const Buffer& other) {
      return other.address == buffer.address && other.placement == buffer.placement;
    };
    if (std::ranges::any_of(stage.buffers, is_same)) return;
    buffer.fixed_address = true;
    buffer.read_only = read_only;
    stage.buffers.push_back(std::move(buffer));
  };
  for (const Buffer& buffer : writes) list(buffer, false);
  for (const Buffer& buffer : reads) list(buffer, true);
  return stage;
}

/// The chip fills a buffer in L1 for every stage that gives it a content, so only the first stage to use it may.
void StageList::add(Program stage) {
  for (Buffer& buffer : stage.buffers) {
    const bool is_kept = buffer.fixed_address && !buffer.in_dram();
    if (is_kept && !l1_addresses_in_use_.insert(buffer.address).second) buffer.content = nullptr;
  }
  stage.name = prefix + stage.name;
  reserve(stage);
  whole_.sources.merge(stage.sources);
  whole_.stages.push_back(std::move(stage));
}

Buffer zeroed(Buffer buffer) {
  buffer.content = std::make_shared<Zeros>();
  return buffer;
}

}  // namespace attnsim
