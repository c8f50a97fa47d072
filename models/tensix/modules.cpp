#include "models/tensix/modules.h"

#include <fmt/core.h>

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

void CircularBufferModule::print(std::ostream& out) const { out << (buffer ? buffer->describe() : "not configured"); }

L1Module::L1Module(const sc_core::sc_module_name& name, World& world, CoreCoord coord)
    : sc_module(name), memory(world, world.spec.index_of(coord)), world_(world), coord_(coord) {
  for (const Program& launch : world.names.program().launches()) {
    for (const CircularBufferSpec& spec : launch.circular_buffers) {
      if (!buffers_.at(spec.index) && std::ranges::count(spec.cores, coord) != 0)
        buffers_[spec.index] = std::make_unique<CircularBufferModule>(fmt::format("cb_{}", spec.index).c_str());
    }
  }
}

CircularBuffers L1Module::configure(const Program& launch) {
  for (const auto& module : buffers_) {
    if (module) module->buffer.reset();
  }
  CircularBuffers configured{};
  for (const CircularBufferSpec& spec : launch.circular_buffers) {
    if (std::ranges::count(spec.cores, coord_) == 0) continue;
    buffers_[spec.index]->buffer = std::make_unique<CircularBuffer>(world_, memory, spec);
    configured[spec.index] = buffers_[spec.index]->buffer.get();
  }
  return configured;
}

void L1Module::print(std::ostream& out) const {
  std::uint64_t used = 0;
  for (const Region& region : memory.regions()) used += region.end - region.begin;
  out << fmt::format("{} of {} bytes in use", used, memory.size());
}

void CoreModule::print(std::ostream& out) const {
  constexpr std::array<std::string_view, 4> kStates = {"running", "waiting", "finished", "halted"};
  if (!core) {
    out << "no kernel";
    return;
  }
  for (const auto& processor : core->processors()) {
    out << fmt::format("{}{} {}", processor == core->processors().front() ? "" : ", ", name_of(processor->unit()),
                       kStates.at(static_cast<std::size_t>(processor->state())));
  }
}

DramModule::DramModule(const sc_core::sc_module_name& name, World& world, SchedulerModule& scheduler,
                       std::uint32_t bank)
    : sc_module(name),
      memory(world, memory_of_bank(world.spec, bank)),
      channel(world.spec.dram),
      port("port", scheduler) {}

void DramModule::end_of_elaboration() {
  if (port.is_bound()) channel.hand_over_to(port);
}

void DramModule::print(std::ostream& out) const {
  out << fmt::format("{} bytes read, {} written", channel.read_bytes(), channel.write_bytes());
}

void NocModule::print(std::ostream& out) const { out << "transfers in flight: " << noc.in_flight().size(); }

Modules::Modules(World& world, SchedulerModule& scheduler) {
  for (std::uint32_t index = 0; index < world.spec.core_count(); ++index) {
    const CoreCoord coord = world.spec.core_at(index);
    CoreModule& module = cores.emplace_back(fmt::format("core_{}_{}", coord.x, coord.y).c_str(), world, coord);
    surroundings.memories.push_back(&module.l1.memory);
  }
  std::vector<DramChannel*> channels;
  for (std::uint32_t bank = 0; bank < world.spec.dram.banks; ++bank) {
    DramModule& module = dram.emplace_back(fmt::format("dram_{}", bank).c_str(), world, scheduler, bank);
    surroundings.memories.push_back(&module.memory);
    channels.push_back(&module.channel);
  }
  for (std::uint32_t index = 0; index < surroundings.nocs.size(); ++index) {
    NocModule& module =
        nocs.emplace_back(fmt::format("noc_{}", index).c_str(), world, index, surroundings.memories, channels);
    surroundings.nocs[index] = &module.noc;
  }
}

}  // namespace attnsim::tensix
