#include "traces/file/trace_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "traces/events/event_hash.h"
#include "traces/file/encoding/blocks.h"
#include "traces/file/encoding/event_codec.h"
#include "traces/file/encoding/fields.h"
#include "traces/file/encoding/names.h"

namespace attnsim::trace {
namespace {

/// Calls `visit(type, cursor)` for each whole block, and says where any corruption lies.
template <typename Visit>
void for_each_block(const InputFile& file, Visit visit) {
  BlockCursor cursor(file);
  try {
    while (const auto type = cursor.next()) visit(*type, cursor);
  } catch (const Corruption& corruption) {
    throw TraceError(fmt::format("{} is corrupted at byte {}: {}", file.name(), cursor.offset(), corruption.what()));
  }
}

}  // namespace

struct TraceReader::Contents {
  explicit Contents(const std::filesystem::path& path) : file(path) {}
  Contents(std::string name, std::string bytes) : file(std::move(name), std::move(bytes)) {}

  void load() {
    version = check_file_header(file);
    EventHash hash;
    std::vector<Event> events;
    for_each_block(file, [&](BlockType type, BlockCursor& cursor) {
      switch (type) {
        case BlockType::kNames: catalog.decode(cursor.content()); break;
        case BlockType::kEvents:
          decode_events(cursor.content(), events);
          load_events(events, hash);
          break;
        case BlockType::kAttachment: load_attachment(cursor); break;
        case BlockType::kAttachmentPiece: throw Corruption("a piece belongs to no attachment");
        case BlockType::kEnd: load_end(cursor, hash.value()); break;
      }
    });
  }

  void load_events(const std::vector<Event>& events, EventHash& hash) {
    event_count += events.size();
    for (const Event& event : events) {
      hash.record(event);
      last_cycle = std::max(last_cycle, event.cycle);
    }
  }

  void load_attachment(BlockCursor& cursor) {
    if (attachments.size() == kMaxAttachments) throw Corruption("it has too many attachments");
    FieldReader heading(cursor.content());
    const std::string name(heading.text(kMaxNameBytes));
    const std::uint64_t size = heading.number(kMaxAttachedBytes - attached_bytes);
    attached_bytes += size;
    std::string bytes;
    bytes.reserve(std::min(size, cursor.bytes_left() * kMaxExpansion));
    while (bytes.size() < size) {
      const auto type = cursor.next();
      if (!type) return;
      if (*type != BlockType::kAttachmentPiece) throw Corruption("an attachment lacks a piece");
      const std::string_view piece = cursor.content();
      if (piece.size() > size - bytes.size()) throw Corruption("an attachment is longer than it says");
      bytes += piece;
    }
    attachments[name] = std::move(bytes);
  }

  void load_end(BlockCursor& cursor, std::uint64_t hash) {
    FieldReader totals(cursor.content());
    if (totals.number() != event_count) throw Corruption("its events do not match their count");
    if (totals.number() != hash) throw Corruption("its events do not match their hash");
    if (cursor.bytes_left() > 0) throw Corruption("other bytes follow its end");
    event_hash = hash;
  }

  InputFile file;
  std::uint32_t version = 0;
  StoredCatalog catalog;
  std::map<std::string, std::string> attachments;
  std::uint64_t attached_bytes = 0;
  std::uint64_t event_count = 0;
  Cycle last_cycle = 0;
  std::optional<std::uint64_t> event_hash;
};

TraceReader::TraceReader(const std::filesystem::path& path) : TraceReader(std::make_shared<Contents>(path)) {}

TraceReader TraceReader::from_bytes(std::string bytes) {
  return TraceReader(std::make_shared<Contents>("the trace", std::move(bytes)));
}

TraceReader::TraceReader(std::shared_ptr<Contents> contents) {
  try {
    contents->load();
  } catch (const std::bad_alloc&) {
    throw TraceError(fmt::format("cannot read {}: its attachments do not fit in memory", contents->file.name()));
  }
  contents_ = std::move(contents);
}

std::uint32_t TraceReader::version() const { return contents_->version; }
bool TraceReader::complete() const { return contents_->event_hash.has_value(); }
std::optional<std::uint64_t> TraceReader::event_hash() const { return contents_->event_hash; }
std::uint64_t TraceReader::event_count() const { return contents_->event_count; }
Cycle TraceReader::last_cycle() const { return contents_->last_cycle; }
const std::map<std::string, std::string>& TraceReader::attachments() const { return contents_->attachments; }

void TraceReader::play(EventSink& sink) const {
  std::vector<Event> events;
  for_each_block(contents_->file, [&](BlockType type, BlockCursor& cursor) {
    if (type != BlockType::kEvents) return;
    decode_events(cursor.content(), events);
    for (const Event& event : events) sink.record(event);
  });
}

Actor TraceReader::actor(ActorId id) const { return contents_->catalog.actor(id); }
Object TraceReader::object(ObjectId id) const { return contents_->catalog.object(id); }
Site TraceReader::site(SiteId id) const { return contents_->catalog.site(id); }
std::string TraceReader::label(LabelId id) const { return contents_->catalog.label(id); }

}  // namespace attnsim::trace
