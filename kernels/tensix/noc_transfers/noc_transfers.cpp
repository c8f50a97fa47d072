// The host plan of noc_transfers: the L1-to-L1 experiments of Tenstorrent's data-movement measurements.
#include <fmt/core.h>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/mover.h"
#include "kernels/tensix/noc_transfers/device/arguments.h"
#include "kernels/tensix/program/entry.h"
#include "models/tensix/program/abi.h"
#include "models/tensix/program/layout.h"

namespace attnsim {
namespace {

using namespace data_movement;
using namespace noc_transfers;
using tensix::CoreCoord;

class NocTransfers final : public TensixPlan {
 public:
  explicit NocTransfers(const TensixPlanContext& context) : chip_(context.chip) {
    Settings& settings = context.settings;
    const std::string name = settings.choice("op");
    operation_ = settings.choice_as<Operation>("op");
    noc_ = noc_of(settings);
    self_is_peer_ = settings.flag("self_is_peer");
    const tensix::Cores initiators = user_program::parse_cores(settings.text("initiators"), chip_, "initiators");
    peers_ = user_program::parse_cores(settings.text("peers"), chip_, "peers");
    // tt-metal lists the cores of a rectangle column by column.
    std::ranges::stable_sort(peers_, {}, &CoreCoord::x);
    const std::uint32_t bytes = settings.integer_at_most("bytes", chip_.l1_bytes);
    const bool stateful = settings.flag("stateful");
    check_request(stateful);

    add_zeros(program, "source", operation_ == kRead ? peers_ : initiators, bytes);
    add_zeros(program, "target", operation_ == kRead ? initiators : peers_, bytes);
    assign_addresses(chip_, program);
    Words common(kFirstNode);
    common[kOperation] = operation_;
    common[kNoc] = noc_;
    common[kStateful] = stateful ? 1 : 0;
    common[kLoopback] = self_is_peer_ ? 1 : 0;
    common[kTransactions] = transactions_of(settings);
    common[kBytes] = bytes;
    common[kSource] = program.buffers.front().address;
    common[kTarget] = program.buffers.back().address;
    std::vector<Words> arguments;
    for (const CoreCoord core : initiators) arguments.push_back(with_peers(common, core));
    add_mover(program, "noc_transfers/initiator", processor_of(settings), initiators, std::move(arguments));

    family = initiators.size() * peers_.size() == 1 ? "noc_point_to_point" : "noc_unicast_many";
    if (is_multicast()) family = "noc_multicast";
    description = fmt::format("{}: {} x {} B on NoC {}, by {} with {}", name, common[kTransactions], bytes, noc_,
                              counted(static_cast<std::int64_t>(initiators.size()), "core"),
                              counted(static_cast<std::int64_t>(peers_.size()), "peer"));
  }

 private:
  bool is_multicast() const { return operation_ >= kMulticast; }

  void check_request(bool stateful) const {
    if (stateful && is_multicast()) throw InputError("a multicast has no stateful call");
    const CoreCoord first = peers_.front();
    const CoreCoord last = peers_.back();
    const auto is_inside = [&](CoreCoord core) { return core.y >= first.y && core.y <= last.y; };
    const std::size_t area = std::size_t{last.x - first.x + 1} * (last.y - first.y + 1);
    if (is_multicast() && (peers_.size() != area || !std::ranges::all_of(peers_, is_inside)))
      throw InputError("the peers of a multicast must be one rectangle");
  }

  Words with_peers(Words arguments, CoreCoord initiator) const {
    for (const CoreCoord peer : peers_) {
      if (peer == initiator && !self_is_peer_) continue;
      ++arguments[kPeers];
      if (!is_multicast()) arguments.push_back(packed(chip_.node_of(peer)));
    }
    if (arguments[kPeers] == 0)
      throw InputError(fmt::format("core {} has no peer but itself; set peers, or self_is_peer", initiator.name()));
    if (is_multicast()) {
      const std::uint32_t start = packed(chip_.node_of(noc_ == 0 ? peers_.front() : peers_.back()));
      const std::uint32_t end = packed(chip_.node_of(noc_ == 0 ? peers_.back() : peers_.front()));
      arguments.push_back(start << 2 * ATTNSIM_NOC_NODE_BITS | end);
    }
    return arguments;
  }

  const tensix::ChipSpec& chip_;
  Operation operation_ = kRead;
  std::uint32_t noc_ = 0;
  bool self_is_peer_ = false;
  tensix::Cores peers_;
};

}  // namespace

Kernel noc_transfers_tensix_kernel() {
  using namespace keys;
  const std::vector<Key> own = {
      shape("op", one_of({"read", "write", "multicast", "multicast_linked"}), "write", "The kind of transfer"),
      option("initiators", text(), "0,0", "The cores that make the calls: x,y or x,y-x,y"),
      option("peers", text(), "1,1", "The cores that each reads or writes, in turn or by multicast"),
      option("self_is_peer", flag(), "false", "Whether an initiator among the peers is its own peer"),
      tuning("stateful", flag(), "false", "Set each peer's address once, and use the shorter call"),
      option("bytes", integer(1, INT32_MAX), "2048", "The size of each transaction; at most that of L1")};
  return {.name = "noc_transfers",
          .summary = "Benchmark: reads, writes or multicasts between cores, then one barrier",
          .keys = joined({own, mover_keys()}),
          .planner = Planner::of<NocTransfers>(),
          .reuses_addresses = true};
}

}  // namespace attnsim
