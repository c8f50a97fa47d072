#include "traces/file/trace_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/files/output_file.h"
#include "traces/file/encoding/blocks.h"
#include "traces/file/encoding/event_codec.h"
#include "traces/file/encoding/fields.h"
#include "traces/file/encoding/names.h"

namespace attnsim::trace {
namespace {

/// Blocks double from this size, so that a cut loses only part of even a short run.
constexpr std::size_t kFirstBlockEvents = 32;
constexpr std::size_t kPieceBytes = 1 << 20;

}  // namespace

struct TraceWriter::State {
  // Were /dev/stdout rewritten in place, the summary that follows would land inside the trace.
  State(const std::filesystem::path& path, const Catalog& catalog)
      : file(path, OutputFile::Descriptor::kReplaceFile), names(catalog) {}

  void write_block(BlockType type, std::string_view content) { file.write(blocks.encode(type, content)); }

  /// Writes the pending names and then the events, so that a file cut short names every event that it holds.
  void flush() {
    if (names.pending_bytes() > 0) write_block(BlockType::kNames, names.take_pending());
    if (events.empty()) return;
    const std::string content = encode_events(events);
    events.clear();
    block_events = std::min(2 * block_events, kMaxBlockEvents);
    write_block(BlockType::kEvents, content);
  }

  void expect_unfinished() const {
    if (finished) throw std::logic_error("the trace is already finished");
  }

  OutputFile file;
  BlockEncoder blocks;
  NameEncoder names;
  EventHash hash;
  std::vector<Event> events;
  std::size_t block_events = kFirstBlockEvents;
  std::uint64_t event_count = 0;
  std::size_t attachment_count = 0;
  std::uint64_t attached_bytes = 0;
  bool finished = false;
};

TraceWriter::TraceWriter(const std::filesystem::path& path, const Catalog& catalog)
    : state_(std::make_unique<State>(path, catalog)) {
  state_->file.write(file_header());
}

TraceWriter::~TraceWriter() {
  try {
    if (!state_->finished) state_->flush();
  } catch (const std::exception&) {
    // The run has failed already, and the file opens up to its last whole block.
  }
}

void TraceWriter::attach(std::string name, std::string_view bytes) {
  State& state = *state_;
  state.expect_unfinished();
  if (name.size() > kMaxNameBytes || state.attachment_count == kMaxAttachments ||
      bytes.size() > kMaxAttachedBytes - state.attached_bytes) {
    throw TraceError(
        fmt::format("cannot attach '{}': a trace holds {} attachments, of {} GiB in all, with names of {} bytes",
                    std::move(name), kMaxAttachments, kMaxAttachedBytes >> 30U, kMaxNameBytes));
  }
  ++state.attachment_count;
  state.attached_bytes += bytes.size();
  state.flush();
  std::string heading;
  append_text(heading, name);
  append_number(heading, bytes.size());
  state.write_block(BlockType::kAttachment, heading);
  for (std::size_t start = 0; start < bytes.size(); start += kPieceBytes) {
    state.write_block(BlockType::kAttachmentPiece, bytes.substr(start, kPieceBytes));
  }
}

void TraceWriter::record(const Event& event) {
  State& state = *state_;
  state.expect_unfinished();
  if (state.event_count == 0) state.file.publish();
  state.names.note(event);
  state.hash.record(event);
  state.events.push_back(event);
  ++state.event_count;
  if (state.events.size() >= state.block_events || state.names.pending_bytes() >= kPieceBytes) state.flush();
}

void TraceWriter::finish() {
  State& state = *state_;
  if (state.finished) return;
  state.flush();
  std::string totals;
  append_number(totals, state.event_count);
  append_number(totals, state.hash.value());
  state.write_block(BlockType::kEnd, totals);
  state.file.commit();
  state.finished = true;
}

std::uint64_t TraceWriter::event_hash() const { return state_->hash.value(); }

}  // namespace attnsim::trace
