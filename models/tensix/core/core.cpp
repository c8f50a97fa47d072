#include "models/tensix/core/core.h"

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/processor.h"

namespace attnsim::tensix {
namespace {

/// Room behind each list of arguments, in which a read past its end is caught.
constexpr std::uint32_t kArgumentGap = 2048;

std::uint16_t packed(Node node) { return node.x | node.y << ATTNSIM_NOC_NODE_BITS; }

std::uint32_t reciprocal_of(std::uint32_t count) {
  return std::min<std::uint64_t>((std::uint64_t{1} << 32) / count, UINT32_MAX);
}

attnsim_cb_record record_of(const CircularBufferSpec& buffer, std::uint32_t unit_bytes) {
  const std::uint32_t base = buffer.address / unit_bytes;
  const std::uint32_t size = buffer.bytes() / unit_bytes;
  return {.fifo_size = size,
          .fifo_limit = base + size,
          .fifo_page_size = buffer.page_bytes / unit_bytes,
          .fifo_num_pages = buffer.pages,
          .fifo_rd_ptr = base,
          .fifo_wr_ptr = base,
          .tile_bytes = static_cast<std::uint16_t>(buffer.format.bytes()),
          .data_format = static_cast<std::uint8_t>(buffer.format.data),
          .tile_rows = static_cast<std::uint8_t>(buffer.format.rows)};
}

}  // namespace

Core::Core(World& world, Surroundings& surroundings, CoreCoord coord)
    : world_(world),
      surroundings_(surroundings),
      coord_(coord),
      l1_(*surroundings.memories.at(world.spec.index_of(coord))) {
  l1_.filling_of = [this](std::uint32_t index) {
    const CircularBuffer* filled = buffer(index);
    return filled != nullptr ? Filling{filled->last_reserve().origin, filled->last_push()} : Filling{};
  };
}

Core::~Core() = default;

Processor& Core::processor_for(Unit unit) {
  const auto found = std::ranges::find(processors_, unit, &Processor::unit);
  return found != processors_.end() ? **found : *processors_.emplace_back(std::make_unique<Processor>(*this, unit));
}

void Core::load(const Program& program, const CircularBuffers& buffers) {
  next_arguments_ = ATTNSIM_ARGUMENTS_BASE;
  launches_.clear();
  buffers_ = buffers;
  for (const KernelSpec& kernel : program.kernels) {
    const std::size_t position = std::ranges::find(kernel.cores, coord_) - kernel.cores.begin();
    if (position == kernel.cores.size()) continue;
    const bool is_compute = kernel.first_unit == Unit::kTrisc0;
    const std::string_view owner = is_compute ? "the compute kernel" : name_of(kernel.first_unit);
    const std::uint32_t own =
        place_arguments(position < kernel.arguments.size() ? kernel.arguments[position] : std::vector<std::uint32_t>{},
                        fmt::format("the run-time arguments of {}", owner));
    const std::uint32_t common =
        place_arguments(kernel.common_arguments, fmt::format("the common arguments of {}", owner));
    if (is_compute && !coprocessor_) coprocessor_ = std::make_unique<Coprocessor>(*this);
    if (is_compute) coprocessor_->configure(kernel.compute);
    for (std::size_t i = 0; i < kernel.images.size(); ++i) {
      const auto unit = static_cast<Unit>(static_cast<std::size_t>(kernel.first_unit) + i);
      launches_.push_back({&processor_for(unit), kernel.images[i].get(), own, common});
    }
  }
}

std::uint32_t Core::place_arguments(const std::vector<std::uint32_t>& words, std::string name) {
  const std::uint32_t address = next_arguments_;
  const std::uint64_t end = address + words.size() * sizeof(std::uint32_t);
  if (end + kArgumentGap > world_.spec.l1_reserved_bytes) {
    throw InputError(fmt::format("{} ({} words) do not fit in the reserved part of L1", name, words.size()));
  }
  next_arguments_ = round_up(end + kArgumentGap, 64);
  l1_.add({address, end, RegionKind::kArguments, std::move(name)});
  l1_.bytes.write(address, {reinterpret_cast<const std::uint8_t*>(words.data()), end - address});
  return address;
}

void Core::fill_firmware(Processor& processor, std::uint32_t arguments, std::uint32_t common_arguments) const {
  const ChipSpec& chip = world_.spec;
  attnsim_firmware& firmware = processor.hart().firmware();
  for (CircularBuffer* buffer : buffers_) {
    if (buffer) firmware.cb[buffer->spec().index] = record_of(buffer->spec(), processor.pointer_unit_bytes());
  }
  firmware.arguments = arguments;
  firmware.common_arguments = common_arguments;
  firmware.logical_x = coord_.x;
  firmware.logical_y = coord_.y;
  firmware.first_worker_x = chip.tensix_columns.front();
  firmware.first_worker_y = chip.tensix_rows.front();
  firmware.dram_banks = chip.dram.banks;
  firmware.dram_reciprocal = reciprocal_of(chip.dram.banks);
  firmware.dram_alignment = chip.dram.read_alignment;
  firmware.l1_banks = chip.core_count();
  firmware.l1_reciprocal = reciprocal_of(chip.core_count());
  for (std::size_t noc = 0; noc < 2; ++noc) {
    firmware.noc_x[noc] = chip.node_of(coord_).x;
    firmware.noc_y[noc] = chip.node_of(coord_).y;
    std::ranges::transform(chip.dram.endpoints.at(noc), firmware.dram_node[noc], packed);
  }
  for (std::uint32_t core = 0; core < chip.core_count(); ++core)
    firmware.l1_node[core] = packed(chip.node_of(chip.core_at(core)));
}

void Core::launch(const Clock& host) {
  l1_.draining = false;
  for (CircularBuffer* buffer : buffers_) {
    if (buffer) buffer->reset();
  }
  if (coprocessor_) coprocessor_->reset();
  for (const Launch& launch : launches_) {
    launch.processor->start(*launch.image, host);
    fill_firmware(*launch.processor, launch.arguments, launch.common_arguments);
  }
}

bool Core::exited() const {
  const auto returned = [](const auto& processor) { return processor->state() == Processor::State::kFinished; };
  return std::ranges::all_of(processors_, returned) && (!coprocessor_ || coprocessor_->idle());
}

}  // namespace attnsim::tensix
