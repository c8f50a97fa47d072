// The host plan of dram_transfers: the DRAM experiments of Tenstorrent's data-movement measurements.
#include <fmt/core.h>

#include "base/text/text.h"
#include "kernels/tensix/common/mover.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/dram_transfers/device/arguments.h"
#include "models/tensix/program/layout.h"

namespace attnsim {
namespace {

using namespace data_movement;
using namespace dram_transfers;

class DramTransfers final : public Plan {
 public:
  explicit DramTransfers(const PlanContext& context) {
    const tensix::ChipSpec& chip = context.chip;
    const Settings& settings = context.settings;
    const std::string operation = settings.choice("op", {"read", "write"});
    const std::string policy = settings.choice("bank_policy", {"fixed", "round_robin"});
    const std::uint32_t bytes = settings.integer("bytes", 1, chip.noc.packet_bytes);
    const tensix::Cores cores = grid_cores(context);

    add_zeros(program, "local", cores, bytes);
    program.buffers.push_back(
        {"pages", tensix::Placement::kDramInterleaved, 0, {}, chip.dram.banks, bytes, std::make_shared<Zeros>()});
    program.semaphores = {{kArrived, {cores.front()}}, {kSeen, cores}};
    assign_addresses(chip, program);

    Words common(kArguments);
    common[kWrites] = operation == "write" ? 1 : 0;
    common[kNoc] = noc_of(settings);
    common[kRoundRobin] = policy == "round_robin" ? 1 : 0;
    common[kTransactions] = transactions_of(settings);
    common[kBytes] = bytes;
    common[kLocal] = program.buffers.front().address;
    common[kPages] = program.buffers.back().address;
    common[kBanks] = chip.dram.banks;
    common[kCores] = cores.size();
    common[kMeetingNode] = packed(chip.node_of(cores.front()));
    std::vector<Words> arguments(cores.size(), common);
    for (std::size_t core = 0; core < cores.size(); ++core) arguments[core][kFirstBank] = core % chip.dram.banks;
    add_mover(program, "dram_transfers/mover", processor_of(settings), cores, std::move(arguments));

    family = cores.size() == 1 ? "dram_one_core" : "dram_all_cores";
    description = fmt::format("{}: {} x {} B on NoC {}, by {}; bank {}", operation, common[kTransactions], bytes,
                              common[kNoc], counted(static_cast<std::int64_t>(cores.size()), "core"), policy);
  }
};

}  // namespace

Kernel dram_transfers_kernel() {
  return {
      "dram_transfers", "Benchmark: reads or writes of DRAM by a grid of cores, then one barrier",
      joined({{{"op", "read", "read or write"},
               {"grid", "", "Cores to use, as COLUMNSxROWS; the whole chip by default"},
               {"bank_policy", "round_robin", "fixed: a core stays on its bank; round_robin: it moves on each time"},
               {"bytes", "2048", "Of each transaction; at most a packet"}},
              mover_keys()}),
      make_plan<DramTransfers>, true};
}

}  // namespace attnsim
