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

class DramTransfers final : public TensixPlan {
 public:
  explicit DramTransfers(const TensixPlanContext& context) {
    const tensix::ChipSpec& chip = context.chip;
    Settings& settings = context.settings;
    const std::string operation = settings.choice("op");
    const std::string policy = settings.choice("bank_policy");
    const std::uint32_t bytes = settings.integer_at_most("bytes", chip.noc.packet_bytes);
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

Kernel dram_transfers_tensix_kernel() {
  using namespace keys;
  const std::vector<Key> own = {
      shape("op", one_of({"read", "write"}), "read", "The kind of transfer"), grid_key(),
      tuning("bank_policy", one_of({"fixed", "round_robin"}), "round_robin",
             "Whether a core stays on its bank, or moves on each time"),
      option("bytes", integer(1, INT32_MAX), "2048", "The size of each transaction; at most a packet")};
  return {.name = "dram_transfers",
          .summary = "Benchmark: reads or writes of DRAM by a grid of cores, then one barrier",
          .keys = joined({own, mover_keys()}),
          .planner = Planner::of<DramTransfers>(),
          .reuses_addresses = true};
}

}  // namespace attnsim
