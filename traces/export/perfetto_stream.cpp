#include "traces/export/perfetto_stream.h"

#include <ostream>
#include <protozero/pbf_writer.hpp>

#include "traces/events/text.h"

namespace attnsim::trace {
namespace {

using protozero::pbf_writer;

// Field numbers and constants of Perfetto's trace.proto, a namespace for each message.
constexpr int kTracePacket = 1;
namespace packet {
constexpr int kTimestamp = 8, kSequenceId = 10, kTrackEvent = 11, kInternedData = 12, kSequenceFlags = 13,
              kTrackDescriptor = 60;
constexpr std::uint32_t kStateCleared = 1, kNeedsState = 2;
}  // namespace packet
namespace descriptor {
constexpr int kUuid = 1, kName = 2, kProcess = 3, kParentUuid = 5, kCounter = 8;
}
namespace process_descriptor {
constexpr int kPid = 1, kName = 6;
}
namespace track_event {
constexpr int kAnnotations = 4, kType = 9, kNameIid = 10, kTrackUuid = 11, kName = 23, kCounterValue = 30,
              kFlowIds = 47, kTerminatingFlowIds = 48;
constexpr int kSliceBegin = 1, kSliceEnd = 2, kInstant = 3, kCounter = 4;
}  // namespace track_event
namespace annotation {
constexpr int kIntValue = 4, kStringValue = 6, kName = 10;
}
namespace interned {
constexpr int kEventNames = 2, kIid = 1, kName = 2;
}

constexpr std::size_t kMaxInternedNames = 1 << 14;

}  // namespace

/// One TracePacket; `send` writes it once every nested writer has closed.
class PerfettoStream::Packet {
 public:
  explicit Packet(PerfettoStream& stream) : stream_(stream), trace_(stream.buffer_), fields_(trace_, kTracePacket) {
    fields_.add_uint32(packet::kSequenceId, 1);
    fields_.add_uint32(packet::kSequenceFlags, stream.started_ ? packet::kNeedsState : packet::kStateCleared);
    stream.started_ = true;
  }

  pbf_writer message(int field) { return {fields_, static_cast<protozero::pbf_tag_type>(field)}; }

  pbf_writer event(int type, Track track, std::uint64_t time) {
    fields_.add_uint64(packet::kTimestamp, time);
    pbf_writer fields = message(packet::kTrackEvent);
    fields.add_enum(track_event::kType, type);
    fields.add_uint64(track_event::kTrackUuid, track);
    return fields;
  }

  void send() {
    fields_.commit();
    stream_.out_ << stream_.buffer_;
    stream_.buffer_.clear();
  }

 private:
  PerfettoStream& stream_;
  pbf_writer trace_;
  pbf_writer fields_;
};

PerfettoStream::Track PerfettoStream::add_process(std::string_view name) {
  Packet packet(*this);
  {
    pbf_writer track = packet.message(packet::kTrackDescriptor);
    track.add_uint64(descriptor::kUuid, ++last_track_);
    pbf_writer process(track, descriptor::kProcess);
    // Perfetto treats the lowest pids as those of Linux's own tasks.
    process.add_int32(process_descriptor::kPid, static_cast<std::int32_t>(last_track_ + 100));
    process.add_string(process_descriptor::kName, printable(name));
  }
  packet.send();
  return last_track_;
}

PerfettoStream::Track PerfettoStream::add_child(Track process, std::string_view name, bool is_counter) {
  Packet packet(*this);
  {
    pbf_writer track = packet.message(packet::kTrackDescriptor);
    track.add_uint64(descriptor::kUuid, ++last_track_);
    track.add_uint64(descriptor::kParentUuid, process);
    track.add_string(descriptor::kName, printable(name));
    if (is_counter) track.add_message(descriptor::kCounter, std::string());
  }
  packet.send();
  return last_track_;
}

void PerfettoStream::begin(Track track, std::uint64_t time, const Slice& slice) {
  write_slice(track_event::kSliceBegin, track, time, slice);
}

void PerfettoStream::instant(Track track, std::uint64_t time, const Slice& slice) {
  write_slice(track_event::kInstant, track, time, slice);
}

void PerfettoStream::end(Track track, std::uint64_t time) {
  Packet packet(*this);
  packet.event(track_event::kSliceEnd, track, time);
  packet.send();
}

void PerfettoStream::count(Track counter, std::uint64_t time, std::int64_t value) {
  Packet packet(*this);
  packet.event(track_event::kCounter, counter, time).add_int64(track_event::kCounterValue, value);
  packet.send();
}

void PerfettoStream::write_slice(int type, Track track, std::uint64_t time, const Slice& slice) {
  Packet packet(*this);
  auto name = interned_names_.find(slice.name);
  if (name == interned_names_.end() && interned_names_.size() < kMaxInternedNames) {
    name = interned_names_.emplace(slice.name, interned_names_.size() + 1).first;
    pbf_writer data = packet.message(packet::kInternedData);
    pbf_writer entry(data, interned::kEventNames);
    entry.add_uint64(interned::kIid, name->second);
    entry.add_string(interned::kName, printable(slice.name));
  }
  {
    pbf_writer event = packet.event(type, track, time);
    if (name != interned_names_.end()) {
      event.add_uint64(track_event::kNameIid, name->second);
    } else {
      event.add_string(track_event::kName, printable(slice.name));
    }
    if (slice.starts_flow) event.add_fixed64(track_event::kFlowIds, *slice.starts_flow);
    if (slice.ends_flow) event.add_fixed64(track_event::kTerminatingFlowIds, *slice.ends_flow);
    if (!slice.source.empty()) {
      pbf_writer argument(event, track_event::kAnnotations);
      argument.add_string(annotation::kName, "source");
      argument.add_string(annotation::kStringValue, printable(slice.source));
    }
    if (!slice.unit.empty()) {
      pbf_writer argument(event, track_event::kAnnotations);
      argument.add_string(annotation::kName, slice.unit.data(), slice.unit.size());
      argument.add_int64(annotation::kIntValue, slice.amount);
    }
  }
  packet.send();
}

}  // namespace attnsim::trace
