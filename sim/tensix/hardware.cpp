// The chip as the report draws it.
#include <nlohmann/json.hpp>

#include "sim/tensix/profile.h"

namespace attnsim {
namespace {

Json nodes_json(const tensix::ChipSpec& chip, const Result& result) {
  const tensix::Statistics& statistics = TensixProfile::of(result).statistics;
  Json nodes = Json::array();
  for (std::uint32_t index = 0; index < chip.core_count(); ++index) {
    const tensix::CoreCoord core = chip.core_at(index);
    nodes.push_back(
        {{"name", core.name()}, {"kind", "core"}, {"x", chip.node_of(core).x}, {"y", chip.node_of(core).y}});
  }
  for (const tensix::CoreStatistics& core : statistics.cores)
    nodes[chip.index_of(core.core)]["load"] = result.share(core.math.either);
  for (std::size_t bank = 0; bank < statistics.banks.size(); ++bank) {
    for (std::size_t noc = 0; noc < chip.dram.endpoints.size(); ++noc) {
      const tensix::Node node = chip.dram.endpoints.at(noc).at(bank);
      if (noc > 0 && node == chip.dram.endpoints[0][bank]) continue;
      nodes.push_back({{"name", std::to_string(bank)},
                       {"kind", "bank"},
                       {"x", node.x},
                       {"y", node.y},
                       {"load", result.share(statistics.banks[bank].busy)}});
    }
  }
  return nodes;
}

Json links_json(const Result& result) {
  const tensix::Statistics& statistics = TensixProfile::of(result).statistics;
  Json links = Json::array();
  for (std::size_t noc = 0; noc < statistics.links.size(); ++noc) {
    const int way = noc == 0 ? 1 : -1;
    for (const tensix::LinkLoad& link : statistics.links.at(noc)) {
      links.push_back({{"network", "NoC " + std::to_string(noc)},
                       {"x", link.from.x},
                       {"y", link.from.y},
                       {"dx", link.port == tensix::Port::kAlongX ? way : 0},
                       {"dy", link.port == tensix::Port::kAlongY ? way : 0},
                       {"load", result.share(link.flits)}});
      if (link.port == tensix::Port::kInject) links.back()["port"] = "into the network";
      if (link.port == tensix::Port::kEject) links.back()["port"] = "out of the network";
    }
  }
  return links;
}

double peak_flops_per_cycle(const tensix::ChipSpec& chip, const tensix::Program& program) {
  constexpr double kTileProductFlops = 2.0 * kTileSide * kTileSide * kTileSide;
  Fidelity fidelity = Fidelity::kHiFi4;
  for (const tensix::Program& launch : program.launches()) {
    for (const tensix::KernelSpec& kernel : launch.kernels) fidelity = std::min(fidelity, kernel.compute.fidelity);
  }
  return chip.core_count() * kTileProductFlops /
         static_cast<double>(static_cast<std::uint64_t>(fidelity) * chip.engines.matmul_phase_cycles);
}

}  // namespace

void add_tensix_hardware(const tensix::ChipSpec& chip, const tensix::Program& program, const Result& result,
                         Json& json) {
  json["flops_per_cycle"] = peak_flops_per_cycle(chip, program);
  json["local_memory"] = {{"name", "L1"}, {"bytes", chip.l1_bytes}, {"reserved", chip.l1_reserved_bytes}};
  json["grid"] = {{"columns", chip.noc.columns},
                  {"rows", chip.noc.rows},
                  {"core_load", "math engine busy"},
                  {"nodes", nodes_json(chip, result)},
                  {"links", links_json(result)}};
}

}  // namespace attnsim
