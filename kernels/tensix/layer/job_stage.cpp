#include "kernels/tensix/layer/job_stage.h"

#include <iterator>
#include <optional>
#include <tuple>

#include "base/arithmetic.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/parts.h"
#include "models/tensix/program/layout.h"

namespace attnsim {
namespace {

/// A job does not fetch again what the job before it has left in a buffer.
std::vector<std::uint32_t> job_words(const TileJobs& jobs) {
  const auto pages_of = [](const layer::Fetch& of) { return std::tuple(of.operand, of.first, of.count, of.rows); };
  std::array<std::optional<layer::Fetch>, layer::kInputs> held;
  std::vector<std::uint32_t> words;
  for (const TileJob& job : jobs) {
    layer::Job record = {
        job.inputs, 0, 0, job.steps, job.rows, job.columns, static_cast<std::uint32_t>(job.stores.size())};
    for (std::uint32_t input = 0; input < layer::kInputs; ++input) {
      layer::Fetch fetch = job.inputs[input];
      if (fetch.count == 0) continue;
      if (!held[input] || pages_of(*held[input]) != pages_of(fetch)) record.first_fetches |= 1U << input;
      if (fetch.stride != 0) record.later_fetches |= 1U << input;
      fetch.first += (job.steps - 1) * fetch.stride;
      held[input] = fetch;
    }
    append_words(words, record);
    for (const layer::Store& store : job.stores) append_words(words, store);
  }
  return words;
}

/// A page in the L1 of each core.
tensix::Buffer job_table(const tensix::ChipSpec& chip, const tensix::Cores& cores, const std::vector<TileJobs>& lists) {
  std::vector<std::vector<std::uint32_t>> pages(chip.core_count());
  std::size_t page_words = 0;
  for (std::size_t core = 0; core < cores.size(); ++core) {
    pages[chip.index_of(cores[core])] = job_words(lists[core]);
    page_words = std::max(page_words, pages[chip.index_of(cores[core])].size());
  }
  std::vector<std::uint32_t> words(pages.size() * page_words);
  for (std::size_t page = 0; page < pages.size(); ++page) std::ranges::copy(pages[page], &words[page * page_words]);
  return {.name = "jobs",
          .placement = tensix::Placement::kL1Interleaved,
          .pages = pages.size(),
          .page_bytes = static_cast<std::uint32_t>(page_words * sizeof(std::uint32_t)),
          .content = word_content(words),
          .read_only = true};
}

}  // namespace

void TileJob::store(const Target& target, std::uint32_t source_row, std::uint32_t target_row, std::uint32_t count) {
  const auto add = [&](std::uint32_t lines) {
    stores.push_back({target.tile, static_cast<std::uint16_t>(target.operand),
                      static_cast<std::uint16_t>(target.block_row),
                      static_cast<std::uint8_t>(layer::first_line_of(source_row)),
                      static_cast<std::uint8_t>(layer::first_line_of(target_row)), static_cast<std::uint16_t>(lines)});
  };
  if (count == kTileSide) return add(layer::kLinesInTile);
  while (count != 0) {
    const std::uint32_t lines = std::min(count, kFaceSide - std::max(source_row % kFaceSide, target_row % kFaceSide));
    add(lines);
    source_row += lines;
    target_row += lines;
    count -= lines;
  }
}

JobStage::JobStage(StageList& stages, std::string name, std::string compute)
    : cores(stages.grid()), stages_(stages), name_(std::move(name)), compute_(std::move(compute)) {}

std::uint32_t JobStage::add_operand(const tensix::Buffer& buffer, std::uint32_t across) {
  operands_.push_back({buffer.address, buffer.page_bytes, buffer.in_dram() ? 0U : 1U, across});
  return operands_.size() - 1;
}

std::uint32_t JobStage::reads(const tensix::Buffer& buffer, std::uint32_t across) {
  reads_.push_back(buffer);
  return add_operand(buffer, across);
}

std::uint32_t JobStage::writes(const tensix::Buffer& buffer) {
  writes_.push_back(buffer);
  return add_operand(buffer, 0);
}

/// The buffer holds two fetches, unless they are large.
void JobStage::input(layer::Cb index, std::string name, std::uint32_t tiles, TileFormat format) {
  const bool is_large = std::uint64_t{tiles} * format.bytes() > stages_.context().chip.l1_bytes / 16;
  arguments_.input_pages.at(index) = tiles;
  scratch(index, std::move(name), is_large ? tiles : 2 * tiles, format);
}

void JobStage::scratch(layer::Cb index, std::string name, std::uint32_t tiles, TileFormat format) {
  circular_buffers_.push_back({index, std::move(name), {}, tiles, format.bytes(), format});
}

std::uint32_t JobStage::tiles_per_job(std::uint64_t tiles, std::uint32_t most) const {
  return std::clamp<std::uint64_t>(ceil_div(tiles, cores.size()), 1, most);
}

void JobStage::run(TileJobs jobs) {
  std::vector<TileJobs> units(jobs.size());
  for (std::size_t index = 0; index < jobs.size(); ++index) units[index].push_back(std::move(jobs[index]));
  run_units(std::move(units));
}

void JobStage::run_units(std::vector<TileJobs> units) {
  std::vector<TileJobs> lists(std::min(units.size(), cores.size()));
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    std::ranges::move(units[unit], std::back_inserter(lists[unit * lists.size() / units.size()]));
  run_on_cores(lists);
}

void JobStage::add_circular_buffers(tensix::Program& stage, const tensix::Cores& busy) const {
  stage.circular_buffers = circular_buffers_;
  for (tensix::CircularBufferSpec& buffer : stage.circular_buffers) buffer.cores = busy;
  add_tile_buffer(stage, busy, layer::kOut, "out", 2 * layer::kSectionTiles, out_format);
}

void JobStage::run_on_cores(const std::vector<TileJobs>& lists) {
  const tensix::ChipSpec& chip = stages_.context().chip;
  tensix::KernelSpec kernel = {.cores = cores, .compute = config};
  kernel.cores.resize(lists.size());
  tensix::Program stage = stages_.begin(name_, reads_, writes_);
  add_circular_buffers(stage, kernel.cores);
  for (std::uint32_t id = 0; id < semaphores; ++id) stage.semaphores.push_back({id, kernel.cores, 0});
  stage.buffers.push_back(job_table(chip, kernel.cores, lists));
  assign_addresses(chip, stage);

  append_words(kernel.common_arguments, arguments_);
  for (const layer::Operand& operand : operands_) append_words(kernel.common_arguments, operand);
  for (std::size_t core = 0; core < lists.size(); ++core) {
    std::vector<std::uint32_t>& words = kernel.arguments.emplace_back();
    layer::JobList list = {stage.buffers.back().address, static_cast<std::uint32_t>(lists[core].size())};
    if (!request_channels.empty()) list.channel = request_channels[core];
    append_words(words, list);
    if (!more_arguments.empty()) std::ranges::copy(more_arguments[core], std::back_inserter(words));
  }
  for (const auto& [file, unit] :
       {std::pair(std::string("reader"), tensix::Unit::kNcrisc),
        std::pair("compute_" + compute_, tensix::Unit::kTrisc0), std::pair(writer, tensix::Unit::kBrisc)}) {
    kernel.first_unit = unit;
    add_builtin(stage, "layer/" + file, kernel);
  }
  stages_.add(std::move(stage));
}

}  // namespace attnsim
