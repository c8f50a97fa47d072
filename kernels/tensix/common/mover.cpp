#include "kernels/tensix/common/mover.h"

#include "kernels/tensix/common/parts.h"
#include "models/tensix/program/abi.h"

namespace attnsim::data_movement {

std::vector<Key> mover_keys() {
  return {{"processor", "brisc", "brisc or ncrisc"},
          {"noc", "0", "0 or 1"},
          {"transactions", "1", "Calls that a core makes to each peer, or to DRAM in all"}};
}

tensix::Unit processor_of(const Settings& settings) {
  return settings.choice("processor", {"brisc", "ncrisc"}) == "brisc" ? tensix::Unit::kBrisc : tensix::Unit::kNcrisc;
}

std::uint32_t noc_of(const Settings& settings) { return settings.integer("noc", 0, 1); }

std::uint32_t transactions_of(const Settings& settings) { return settings.integer("transactions", 1, 1U << 20); }

std::uint32_t packed(tensix::Node node) { return node.x | node.y << ATTNSIM_NOC_NODE_BITS; }

std::size_t add_zeros(tensix::Program& program, std::string name, tensix::Cores cores, std::uint32_t bytes) {
  program.buffers.push_back(
      {std::move(name), tensix::Placement::kL1, 0, std::move(cores), 1, bytes, std::make_shared<Zeros>()});
  return program.buffers.size() - 1;
}

void add_mover(tensix::Program& program, std::string_view name, tensix::Unit unit, tensix::Cores cores,
               std::vector<Words> arguments) {
  add_builtin(program, name, {.first_unit = unit, .cores = std::move(cores), .arguments = std::move(arguments)});
}

}  // namespace attnsim::data_movement
