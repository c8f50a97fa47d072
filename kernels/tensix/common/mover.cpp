#include "kernels/tensix/common/mover.h"

#include "kernels/tensix/common/parts.h"
#include "models/tensix/program/abi.h"

namespace attnsim::data_movement {

std::vector<Key> mover_keys() {
  using namespace keys;
  return {tuning("processor", one_of({"brisc", "ncrisc"}), "brisc", "The processor that makes the calls"),
          tuning("noc", integer(0, 1), "0", "The NoC that they use"),
          option("transactions", integer(1, 1 << 20), "1", "Calls that a core makes to each peer, or to DRAM in all")};
}

tensix::Unit processor_of(Settings& settings) {
  return settings.choice("processor") == "brisc" ? tensix::Unit::kBrisc : tensix::Unit::kNcrisc;
}

std::uint32_t noc_of(Settings& settings) { return settings.integer("noc"); }

std::uint32_t transactions_of(Settings& settings) { return settings.integer("transactions"); }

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
