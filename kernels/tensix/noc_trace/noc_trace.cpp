// The host plan of noc_trace: makes the calls of a NoC trace from silicon again. The gaps between calls are the
// recorded ones, and the model decides when each barrier ends.
#include <fmt/core.h>

#include <cstring>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/mover.h"
#include "kernels/tensix/noc_trace/device/call.h"
#include "models/tensix/program/abi.h"
#include "models/tensix/program/layout.h"
#include "traces/import/noc_import.h"

namespace attnsim {
namespace {

using namespace data_movement;
using namespace noc_trace;
using tensix::CoreCoord;
using trace::NocCall;
using trace::NocCallKind;
using trace::NocStream;

enum BufferIndex : std::uint8_t { kScratch, kPages, kFirstList };

constexpr std::uint32_t kUnicastChannels = 4;
constexpr std::uint32_t kDefaultChannel = 1;

tensix::Node node_of(trace::NocNode node) {
  return {static_cast<std::uint32_t>(node.x), static_cast<std::uint32_t>(node.y)};
}

Action action_of(const NocCall& call) {
  // The recording names neither the semaphore nor the transaction id, so such waits keep their recorded length.
  if (call.kind >= NocCallKind::kSemaphoreWait || call.one_transaction_id) return kNothing;
  static_assert(static_cast<int>(NocCallKind::kFullBarrier) == kFullBarrier, "the two lists are in one order");
  const auto action = static_cast<Action>(call.kind);
  return action <= kMulticast && call.bytes == 0 ? kNothing : action;
}

class NocTracePlan final : public TensixPlan {
 public:
  explicit NocTracePlan(const TensixPlanContext& context) : chip_(context.chip) {
    if (!context.settings.has("calls")) throw InputError("noc_trace needs calls=FILE.json");
    const trace::NocTrace recorded = trace::parse_noc_trace(context.inputs.file(context.settings.text("calls")));
    if (recorded.span > INT32_MAX) throw NotModelled("a NoC trace longer than 2^31 cycles");
    add_buffers(recorded);
    assign_addresses(chip_, program);
    std::int64_t calls = 0;
    for (std::size_t i = 0; i < recorded.streams.size(); ++i) {
      add_player(recorded.streams[i], program.buffers[kFirstList + i]);
      calls += std::ssize(recorded.streams[i].calls);
    }
    family = "noc_traces";
    description = fmt::format("{} of {}, recorded over {} cycles", counted(calls, "call"),
                              counted(std::ssize(recorded.streams), "processor"), recorded.span);
  }

 private:
  std::optional<CoreCoord> find_core(trace::NocNode node) const {
    const auto column = std::ranges::find(chip_.tensix_columns, node_of(node).x);
    const auto row = std::ranges::find(chip_.tensix_rows, node_of(node).y);
    if (column == chip_.tensix_columns.end() || row == chip_.tensix_rows.end()) return std::nullopt;
    return CoreCoord{static_cast<std::uint32_t>(column - chip_.tensix_columns.begin()),
                     static_cast<std::uint32_t>(row - chip_.tensix_rows.begin())};
  }

  CoreCoord core_at(trace::NocNode node) const {
    if (const std::optional<CoreCoord> core = find_core(node)) return *core;
    throw InputError(fmt::format("the trace uses node {},{}, where {} has no core; is that the chip that recorded it?",
                                 node.x, node.y, chip_.name));
  }

  bool is_dram(trace::NocNode node) const {
    return std::ranges::any_of(chip_.dram.endpoints,
                               [&](const auto& nodes) { return std::ranges::count(nodes, node_of(node)) != 0; });
  }

  /// Addresses are not recorded, so every transfer uses the start of one buffer.
  void add_buffers(const trace::NocTrace& recorded) {
    std::uint32_t longest = sizeof(std::uint32_t);
    for (const NocStream& stream : recorded.streams) {
      for (const NocCall& call : stream.calls) longest = std::max(longest, call.bytes);
    }
    tensix::Cores all;
    for (std::uint32_t core = 0; core < chip_.core_count(); ++core) all.push_back(chip_.core_at(core));
    add_zeros(program, "scratch", all, longest);
    program.buffers.push_back(
        {"pages", tensix::Placement::kDramInterleaved, 0, {}, chip_.dram.banks, longest, std::make_shared<Zeros>()});
    for (const NocStream& stream : recorded.streams) {
      if (stream.processor != "brisc" && stream.processor != "ncrisc")
        throw NotModelled(fmt::format("NoC calls of the processor {}", stream.processor));
      add_zeros(program, stream.processor + "_calls", {core_at(stream.core)}, (stream.calls.size() + 1) * sizeof(Call));
    }
  }

  void aim_multicast(Call& call, const NocCall& recorded, CoreCoord sender) const {
    const CoreCoord one = core_at(recorded.target);
    const CoreCoord other = core_at(recorded.multicast_end);
    const CoreCoord low = {std::min(one.x, other.x), std::min(one.y, other.y)};
    const CoreCoord high = {std::max(one.x, other.x), std::max(one.y, other.y)};
    const bool has_sender = sender.x >= low.x && sender.x <= high.x && sender.y >= low.y && sender.y <= high.y;
    call.receivers = (high.x - low.x + 1) * (high.y - low.y + 1) - (has_sender ? 1 : 0);
    call.nodes = packed(chip_.node_of(call.noc == 0 ? low : high)) << 2 * ATTNSIM_NOC_NODE_BITS |
                 packed(chip_.node_of(call.noc == 0 ? high : low));
  }

  Call call_of(const NocCall& recorded, CoreCoord caller) const {
    Call call = {.action = action_of(recorded),
                 .noc = static_cast<std::uint32_t>(recorded.noc),
                 .channel = recorded.vc < 0 ? kDefaultChannel : recorded.vc % kUnicastChannels,
                 .address = program.buffers[kScratch].address,
                 .bytes = recorded.bytes};
    if (call.action == kMulticast) {
      aim_multicast(call, recorded, caller);
    } else if (call.action <= kWrite && is_dram(recorded.target)) {
      call.nodes = packed(node_of(recorded.target));
      call.address = program.buffers[kPages].address;
    } else if (call.action <= kInlineWrite) {
      call.nodes = packed(chip_.node_of(core_at(recorded.target)));
    }
    call.restarts_clock = recorded.end && call.action != kNothing ? 1 : 0;
    return call;
  }

  void add_player(const NocStream& stream, tensix::Buffer& list) {
    std::vector<std::uint8_t> bytes(list.page_bytes);
    Cycle since = 0;
    for (std::size_t i = 0; i < stream.calls.size(); ++i) {
      const NocCall& recorded = stream.calls[i];
      Call call = call_of(recorded, list.cores.front());
      call.gap = recorded.cycle - std::min(since, recorded.cycle);
      since = call.restarts_clock != 0 ? recorded.end.value_or(0) : recorded.cycle;
      std::memcpy(&bytes[i * sizeof(Call)], &call, sizeof(Call));
    }
    list.content = byte_content(std::move(bytes));
    add_mover(program, "noc_trace/player", stream.processor == "brisc" ? tensix::Unit::kBrisc : tensix::Unit::kNcrisc,
              list.cores,
              {{list.address, static_cast<std::uint32_t>(stream.calls.size()), program.buffers[kScratch].address}});
  }

  const tensix::ChipSpec& chip_;
};

}  // namespace

Kernel noc_trace_tensix_kernel() {
  return {.name = "noc_trace",
          .summary = "The calls of a NoC trace from silicon; `attnsim replay FILE.json` runs it",
          .keys = {keys::option("calls", keys::path(), "", "A NoC trace from tt-metal's profiler (.json)")},
          .planner = Planner::of<NocTracePlan>(),
          .reuses_addresses = true};
}

}  // namespace attnsim
