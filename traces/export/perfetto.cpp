// Lays the events of a run out on Perfetto's tracks.
#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "traces/events/text.h"
#include "traces/export/common.h"
#include "traces/export/export.h"
#include "traces/export/perfetto_stream.h"

namespace attnsim::trace {
namespace {

using Slice = PerfettoStream::Slice;
using Track = PerfettoStream::Track;

constexpr std::uint64_t kMaxZoneDepth = 64;
constexpr std::size_t kMaxOpenTransfers = 1 << 20;

/// An actor's track. Slices must nest: zones outermost, and within them one wait or piece of work at a time.
struct Lane {
  Track track = 0;
  std::uint64_t zones = 0;
  bool waiting = false;
  std::optional<std::uint64_t> work_ends;
};

struct OpenTransfer {
  std::uint64_t flow = 0;
  ObjectId target = kNone;
  TransferKind kind = TransferKind::kRead;
};

class Timeline final : public EventSink {
 public:
  Timeline(const Catalog& catalog, std::ostream& out, double clock_mhz)
      : catalog_(catalog), stream_(out), nanoseconds_(clock_mhz, 1e3) {
    process_of("");  // Perfetto refuses an empty file.
  }

  void record(const Event& event) override {
    now_ = std::max(now_, nanoseconds_.ticks(event.cycle));
    count(event);
    Lane* lane = lane_of(event.actor);
    if (lane == nullptr) return;
    if (lane->work_ends && *lane->work_ends <= now_) end_activity(*lane);
    draw(event, *lane);
  }

  void finish() {
    for (auto& [id, lane] : lanes_) now_ = std::max(now_, lane.work_ends.value_or(0));
    for (auto& [id, lane] : lanes_) end_all(lane);
  }

 private:
  void count(const Event& event) {
    if (const std::optional<std::string> core = core_emptied_by(event, catalog_)) {
      for (const Track counter : std::exchange(filled_buffers_[process_of(*core)], {})) stream_.count(counter, now_, 0);
    }
    const std::optional<Track> counter = shows_level(event) ? object_track(event.object, true) : std::nullopt;
    if (!counter) return;
    stream_.count(*counter, now_, event.value);
    if (event.kind != EventKind::kPush && event.kind != EventKind::kPop) return;
    std::set<Track>& filled = filled_buffers_[process_of(catalog_.object(event.object).core)];
    if (event.value != 0) {
      filled.insert(*counter);
    } else {
      filled.erase(*counter);
    }
  }

  void draw(const Event& event, Lane& lane) {
    switch (event.kind) {
      case EventKind::kStart: stream_.instant(lane.track, now_, slice(event, "start")); break;
      case EventKind::kFinish:
        end_all(lane);
        stream_.instant(lane.track, now_, slice(event, "finish"));
        break;
      case EventKind::kWaitBegin:
        end_activity(lane);
        stream_.begin(lane.track, now_, slice(event, "wait for " + awaited(event), "wanted"));
        lane.waiting = true;
        break;
      case EventKind::kWaitEnd:
        if (lane.waiting) end_activity(lane);
        break;
      case EventKind::kWork:
        end_activity(lane);
        stream_.begin(lane.track, now_, slice(event, catalog_.label(event.other), "cycles"));
        lane.work_ends = std::max(now_, nanoseconds_.ticks(event.cycle + std::max<std::int64_t>(event.amount, 0)));
        break;
      case EventKind::kZoneBegin:
        end_activity(lane);
        if (++lane.zones <= kMaxZoneDepth) stream_.begin(lane.track, now_, slice(event, catalog_.label(event.other)));
        break;
      case EventKind::kZoneEnd: end_zone(lane); break;
      case EventKind::kTransferBegin: begin_transfer(event, lane); break;
      case EventKind::kTransferEnd: end_transfer(event, lane); break;
      case EventKind::kMark:
        stream_.instant(lane.track, now_,
                        {catalog_.label(event.other), catalog_.site(event.site).source, "value", event.value});
        break;
      case EventKind::kFinding:
        stream_.instant(lane.track, nanoseconds_.ticks(cycle_of_finding(event)),
                        slice(event, "finding: " + catalog_.label(event.other)));
        break;
      case EventKind::kStuck:
        stream_.instant(lane.track, now_, slice(event, "stuck on " + awaited(event), "wanted"));
        break;
      default: break;
    }
  }

  void end_activity(Lane& lane) {
    if (lane.waiting || lane.work_ends) stream_.end(lane.track, std::min(now_, lane.work_ends.value_or(now_)));
    lane.waiting = false;
    lane.work_ends.reset();
  }

  void end_zone(Lane& lane) {
    if (lane.zones == 0) return;
    end_activity(lane);
    if (lane.zones-- <= kMaxZoneDepth) stream_.end(lane.track, now_);
  }

  void end_all(Lane& lane) {
    end_activity(lane);
    while (lane.zones > 0) end_zone(lane);
  }

  void begin_transfer(const Event& event, const Lane& lane) {
    const auto kind = static_cast<TransferKind>(event.detail);
    Slice issue = slice(event, std::string(name_of(kind)), "bytes");
    if (kind == TransferKind::kRead && event.object != kNone)
      issue.name += " from " + catalog_.object(event.object).name;
    if (transfers_.size() < kMaxOpenTransfers) {
      issue.starts_flow = ++last_flow_;
      transfers_[{event.actor, event.value}] = {last_flow_, event.other, kind};
    }
    stream_.instant(lane.track, now_, issue);
  }

  /// The arrow ends on a track of the memory that received the bytes.
  void end_transfer(const Event& event, const Lane& lane) {
    const auto open = transfers_.extract({event.actor, event.value});
    if (open.empty()) return;
    const OpenTransfer& transfer = open.mapped();
    stream_.instant(object_track(transfer.target, false).value_or(lane.track), now_,
                    {.name = fmt::format("{} done", name_of(transfer.kind)), .ends_flow = transfer.flow});
  }

  Slice slice(const Event& event, std::string name, std::string_view unit = "") const {
    return {std::move(name), catalog_.site(event.site).source, unit, event.amount};
  }

  std::string awaited(const Event& event) const {
    const auto kind = static_cast<WaitKind>(event.detail);
    if (event.object == kNone) return std::string(name_of(kind));
    std::string name = catalog_.object(event.object).name;
    return kind == WaitKind::kData || kind == WaitKind::kSpace ? fmt::format("{} in {}", name_of(kind), name) : name;
  }

  Track process_of(const std::string& core) {
    const auto [entry, is_new] = processes_.try_emplace(core);
    if (is_new) entry->second = stream_.add_process(core.empty() ? "chip" : "core " + core);
    return entry->second;
  }

  Lane* lane_of(ActorId id) {
    if (const auto found = lanes_.find(id); found != lanes_.end()) return &found->second;
    if (lanes_.size() == kMaxExportedTracks) return nullptr;
    const Actor actor = id != kNone ? catalog_.actor(id) : Actor{.name = "simulator"};
    return &(lanes_[id] = {.track = stream_.add_track(process_of(actor.core), actor.name)});
  }

  std::optional<Track> object_track(ObjectId id, bool is_counter) {
    if (const auto found = object_tracks_.find({id, is_counter}); found != object_tracks_.end()) return found->second;
    if (id == kNone || object_tracks_.size() == kMaxExportedTracks) return std::nullopt;
    const Object object = catalog_.object(id);
    const Track process = process_of(object.core);
    return object_tracks_[{id, is_counter}] =
               is_counter ? stream_.add_counter(process, object.name) : stream_.add_track(process, object.name);
  }

  const Catalog& catalog_;
  PerfettoStream stream_;
  Timescale nanoseconds_;
  std::uint64_t now_ = 0;
  std::uint64_t last_flow_ = 0;
  std::map<std::string, Track> processes_;
  std::map<Track, std::set<Track>> filled_buffers_;  ///< Their counters, by process.
  std::map<ActorId, Lane> lanes_;
  std::map<std::pair<ObjectId, bool>, Track> object_tracks_;
  std::map<std::pair<ActorId, std::int64_t>, OpenTransfer> transfers_;
};

}  // namespace

void export_perfetto(const TraceReader& trace, std::ostream& out, double clock_mhz) {
  Timeline timeline(trace, out, clock_mhz);
  trace.play(timeline);
  timeline.finish();
  flush_export(out);
}

}  // namespace attnsim::trace
