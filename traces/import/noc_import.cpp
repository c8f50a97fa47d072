#include "traces/import/noc_import.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "traces/events/text.h"
#include "traces/file/input_file.h"

namespace attnsim::trace {
namespace {

using nlohmann::json;
using Kind = NocCallKind;

constexpr std::int64_t kMaxCoordinate = 255;
constexpr std::int64_t kMaxVirtualChannel = 63;
constexpr std::uint32_t kWordBytes = 4;

enum class Role : std::uint8_t { kCall, kSetsState, kUsesState, kEndsBarrier, kBarrierForOneId, kNoEffect };

struct EventType {
  std::string_view name;
  Kind kind;
  Role role = Role::kCall;
};

constexpr auto kEventTypes = std::to_array<EventType>({
    {"READ", Kind::kRead},
    {"READ_SET_STATE", Kind::kRead, Role::kSetsState},
    {"READ_SET_TRID", Kind::kRead, Role::kNoEffect},
    {"READ_WITH_STATE", Kind::kRead, Role::kUsesState},
    {"READ_WITH_STATE_AND_TRID", Kind::kRead, Role::kUsesState},
    {"READ_DRAM_SHARDED_SET_STATE", Kind::kRead, Role::kSetsState},
    {"READ_DRAM_SHARDED_WITH_STATE", Kind::kRead, Role::kUsesState},
    {"READ_BARRIER_START", Kind::kReadBarrier},
    {"READ_BARRIER_END", Kind::kReadBarrier, Role::kEndsBarrier},
    {"READ_BARRIER_WITH_TRID", Kind::kReadBarrier, Role::kBarrierForOneId},
    {"WRITE", Kind::kWrite},
    {"WRITE_", Kind::kWrite},  // How the profiler spells it; its documentation has no underscore.
    {"WRITE_WITH_TRID", Kind::kWrite},
    {"WRITE_INLINE", Kind::kInlineWrite},
    {"WRITE_MULTICAST", Kind::kMulticast},
    {"WRITE_SET_STATE", Kind::kWrite, Role::kSetsState},
    {"WRITE_WITH_STATE", Kind::kWrite, Role::kUsesState},
    {"WRITE_WITH_TRID_SET_STATE", Kind::kWrite, Role::kSetsState},
    {"WRITE_WITH_TRID_WITH_STATE", Kind::kWrite, Role::kUsesState},
    {"WRITE_BARRIER_START", Kind::kWriteBarrier},
    {"WRITE_BARRIER_END", Kind::kWriteBarrier, Role::kEndsBarrier},
    {"WRITE_BARRIER_WITH_TRID", Kind::kWriteBarrier, Role::kBarrierForOneId},
    {"WRITE_FLUSH", Kind::kWriteFlush},
    {"FULL_BARRIER", Kind::kFullBarrier},
    {"ATOMIC_BARRIER", Kind::kAtomicBarrier},
    {"SEMAPHORE_INC", Kind::kAtomicIncrement},
    {"SEMAPHORE_WAIT", Kind::kSemaphoreWait},
    {"SEMAPHORE_SET", Kind::kSemaphoreSet},
});

/// An absent field counts as -1 if `lowest` allows that.
std::int64_t integer(const json& event, const char* key, std::int64_t lowest, std::int64_t highest) {
  const auto field = event.find(key);
  if (field == event.end() && lowest < 0) return -1;
  const bool fits = field != event.end() && field->is_number_integer() && field->get<double>() < 0x1p63;
  if (!fits || field->get<std::int64_t>() < lowest || field->get<std::int64_t>() > highest) {
    throw TraceError(fmt::format("'{}' must be an integer from {} to {}", key, lowest, highest));
  }
  return field->get<std::int64_t>();
}

std::string text(const json& event, const char* key) {
  const auto field = event.find(key);
  if (field == event.end()) return "";
  if (!field->is_string()) throw TraceError(fmt::format("'{}' must be a string", key));
  return printable(field->get_ref<const std::string&>());
}

NocNode node(const json& event, const char* x, const char* y, std::int64_t lowest) {
  return {static_cast<int>(integer(event, x, lowest, kMaxCoordinate)),
          static_cast<int>(integer(event, y, lowest, kMaxCoordinate))};
}

Cycle timestamp(const json& event) { return integer(event, "timestamp", 0, INT64_MAX); }

bool sends_packets(Kind kind) { return kind <= Kind::kInlineWrite; }

NocCall recorded_call(const json& event, const EventType& type) {
  NocCall call{.kind = type.kind, .cycle = timestamp(event), .one_transaction_id = type.role == Role::kBarrierForOneId};
  const std::string noc = text(event, "noc");
  if (noc != "NOC_0" && noc != "NOC_1" && sends_packets(type.kind)) throw TraceError("'noc' must be NOC_0 or NOC_1");
  call.noc = noc == "NOC_1" ? 1 : 0;
  if (!sends_packets(type.kind)) return call;
  call.vc = static_cast<int>(integer(event, "vc", -1, kMaxVirtualChannel));
  call.bytes = std::max<std::int64_t>(integer(event, "num_bytes", -1, UINT32_MAX), 0);
  if (type.kind == Kind::kAtomicIncrement || type.kind == Kind::kInlineWrite) call.bytes = kWordBytes;
  if (type.kind == Kind::kMulticast) {
    call.target = node(event, "mcast_start_x", "mcast_start_y", 0);
    call.multicast_end = node(event, "mcast_end_x", "mcast_end_y", 0);
  } else {
    call.target = node(event, "dx", "dy", type.role == Role::kUsesState ? -1 : 0);
  }
  return call;
}

/// A stream whose cycles are still raw timestamps.
class StreamBuilder {
 public:
  /// Notes a start marker. The profiler repeats it at each flush, so the earliest counts.
  void note_start(Cycle cycle) { start_ = std::min(start_, cycle); }

  void add(const json& event, const EventType& type) {
    if (type.role == Role::kNoEffect) return;
    NocCall call = recorded_call(event, type);
    const std::int64_t since_start = integer(event, "kernel_start_delta", -INT64_MAX, INT64_MAX);
    note_start(call.cycle - std::clamp<std::int64_t>(since_start, 0, static_cast<std::int64_t>(call.cycle)));
    switch (type.role) {
      case Role::kSetsState: states_[{call.kind, call.noc}] = call; return;
      case Role::kUsesState: apply_state(call); break;
      case Role::kEndsBarrier:
        if (!calls_.empty() && calls_.back().kind == call.kind && !calls_.back().end) {
          calls_.back().end = std::max(call.cycle, calls_.back().cycle);
          return;
        }
        call.end = call.cycle;  // Its start was not recorded.
        break;
      default: break;
    }
    calls_.push_back(call);
  }

  Cycle start() const { return start_; }

  std::vector<NocCall> calls_from(Cycle origin) const {
    std::vector<NocCall> calls = calls_;
    for (NocCall& call : calls) {
      call.cycle -= origin;
      if (call.end) *call.end -= origin;
    }
    std::stable_sort(calls.begin(), calls.end(), [](const NocCall& a, const NocCall& b) { return a.cycle < b.cycle; });
    return calls;
  }

 private:
  void apply_state(NocCall& call) const {
    if (const auto state = states_.find({call.kind, call.noc}); state != states_.end()) {
      call.target = state->second.target;
      if (call.bytes == 0) call.bytes = state->second.bytes;
      if (call.vc < 0) call.vc = state->second.vc;
    }
    if (call.target.x < 0 || call.target.y < 0) throw TraceError("a call uses a state that was never set");
  }

  Cycle start_ = UINT64_MAX;
  std::vector<NocCall> calls_;
  std::map<std::pair<Kind, int>, NocCall> states_;  ///< Reads and writes each have one on each NoC.
};

class Importer {
 public:
  void add(const json& event) {
    if (!event.is_object()) throw TraceError("it is not an object");
    if (const std::string name = text(event, "type"); !name.empty()) {
      const auto* type =
          std::find_if(kEventTypes.begin(), kEventTypes.end(), [&](const EventType& t) { return t.name == name; });
      if (type == kEventTypes.end()) {
        unknown_types_.insert(name);
      } else {
        stream_of(event).add(event, *type);
      }
      return;
    }
    const std::string zone = text(event, "zone");
    if (zone.empty()) throw TraceError("it has neither a 'type' nor a 'zone'");
    const std::string phase = text(event, "zone_phase");
    if (phase == "end" || phase == "ZONE_END") return;
    if (zone.ends_with("-KERNEL")) stream_of(event).note_start(timestamp(event));
    if (zone == "PROFILER-NOC-QUICK-SEND") ++flushes_;
  }

  NocTrace finish() const {
    if (!unknown_types_.empty()) {
      throw UnknownNocEvent(fmt::format("the NoC trace has event types that attnsim does not model: {}",
                                        fmt::join(unknown_types_, ", ")));
    }
    Cycle origin = UINT64_MAX;
    for (const auto& [key, stream] : streams_) origin = std::min(origin, stream.start());
    if (origin == UINT64_MAX) throw TraceError("the NoC trace holds no events");
    NocTrace trace{.profiler_flushes = flushes_};
    for (const auto& [key, stream] : streams_) {
      if (stream.start() == UINT64_MAX) continue;
      const auto& [x, y, processor] = key;
      trace.streams.push_back({{x, y}, processor, stream.calls_from(origin)});
      for (const NocCall& call : trace.streams.back().calls)
        trace.span = std::max(trace.span, call.end.value_or(call.cycle));
    }
    return trace;
  }

 private:
  StreamBuilder& stream_of(const json& event) {
    const NocNode core = node(event, "sx", "sy", 0);
    std::string processor = text(event, "proc");
    if (processor.empty()) throw TraceError("'proc' must name a processor");
    for (char& c : processor) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return streams_[{core.x, core.y, processor}];
  }

  std::map<std::tuple<int, int, std::string>, StreamBuilder> streams_;
  std::set<std::string> unknown_types_;
  std::size_t flushes_ = 0;
};

}  // namespace

NocTrace parse_noc_trace(std::string_view content) {
  json events;
  try {
    events = json::parse(content);
  } catch (const json::exception& error) {
    throw TraceError(fmt::format("the NoC trace is not valid JSON: {}", printable(error.what())));
  }
  if (events.is_object() && events.contains("cycles") && events.contains("findings"))
    throw TraceError("this is the result of a run, which cannot be replayed; record the run with --trace");
  if (!events.is_array()) throw TraceError("a NoC trace must be one JSON array of events");
  Importer importer;
  for (std::size_t i = 0; i < events.size(); ++i) {
    try {
      importer.add(events[i]);
    } catch (const TraceError& error) {
      throw TraceError(fmt::format("event {} of the NoC trace: {}", i + 1, error.what()));
    }
  }
  return importer.finish();
}

NocTrace load_noc_trace(const std::filesystem::path& path) {
  const InputFile file(path);
  try {
    return parse_noc_trace(file.read(0, file.size()));
  } catch (const TraceError& error) {
    throw TraceError(fmt::format("{}: {}", file.name(), error.what()));
  }
}

}  // namespace attnsim::trace
