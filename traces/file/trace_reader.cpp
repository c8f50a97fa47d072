#include "traces/file/trace_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "traces/events/event_hash.h"
#include "traces/file/encoding/event_codec.h"
#include "traces/file/encoding/fields.h"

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

TraceReader::TraceReader(const std::filesystem::path& path) : TraceReader(std::make_unique<InputFile>(path)) {}

TraceReader TraceReader::from_bytes(std::string bytes) {
  return TraceReader(std::make_unique<InputFile>("the trace", std::move(bytes)));
}

TraceReader::TraceReader(std::unique_ptr<InputFile> file) : file_(std::move(file)) {
  try {
    load();
  } catch (const std::bad_alloc&) {
    throw TraceError(fmt::format("cannot read {}: its attachments do not fit in memory", file_->name()));
  }
}

void TraceReader::load() {
  version_ = check_file_header(*file_);
  EventHash hash;
  std::vector<Event> events;
  for_each_block(*file_, [&](BlockType type, BlockCursor& cursor) {
    switch (type) {
      case BlockType::kNames: decode_names(cursor.content()); break;
      case BlockType::kEvents:
        decode_events(cursor.content(), events);
        event_count_ += events.size();
        for (const Event& event : events) {
          hash.record(event);
          last_cycle_ = std::max(last_cycle_, event.cycle);
        }
        break;
      case BlockType::kAttachment: load_attachment(cursor); break;
      case BlockType::kAttachmentPiece: throw Corruption("a piece belongs to no attachment");
      case BlockType::kEnd: load_end(cursor, hash.value()); break;
    }
  });
}

void TraceReader::load_attachment(BlockCursor& cursor) {
  if (attachments_.size() == kMaxAttachments) throw Corruption("it has too many attachments");
  FieldReader heading(cursor.content());
  const std::string name(heading.text(kMaxNameBytes));
  const std::uint64_t size = heading.number(kMaxAttachedBytes - attached_bytes_);
  attached_bytes_ += size;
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
  attachments_[name] = std::move(bytes);
}

void TraceReader::load_end(BlockCursor& cursor, std::uint64_t hash) {
  FieldReader totals(cursor.content());
  if (totals.number() != event_count_) throw Corruption("its events do not match their count");
  if (totals.number() != hash) throw Corruption("its events do not match their hash");
  if (cursor.bytes_left() > 0) throw Corruption("other bytes follow its end");
  event_hash_ = hash;
}

void TraceReader::play(EventSink& sink) const {
  std::vector<Event> events;
  for_each_block(*file_, [&](BlockType type, BlockCursor& cursor) {
    if (type != BlockType::kEvents) return;
    decode_events(cursor.content(), events);
    for (const Event& event : events) sink.record(event);
  });
}

}  // namespace attnsim::trace
