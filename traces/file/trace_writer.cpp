#include "traces/file/trace_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "traces/file/encoding/event_codec.h"
#include "traces/file/encoding/fields.h"

namespace attnsim::trace {
namespace {

constexpr std::size_t kPieceBytes = 1 << 20;

}  // namespace

// Were /dev/stdout rewritten in place, the summary that follows would land inside the trace.
TraceWriter::TraceWriter(const std::filesystem::path& path, const Catalog& catalog)
    : file_(path, OutputFile::Descriptor::kReplaceFile), names_(catalog) {
  file_.write(file_header());
}

TraceWriter::~TraceWriter() {
  try {
    if (!finished_) flush();
  } catch (const std::exception&) {
    // The run has failed already, and the file opens up to its last whole block.
  }
}

void TraceWriter::attach(std::string name, std::string_view bytes) {
  expect_unfinished();
  if (name.size() > kMaxNameBytes || attachment_count_ == kMaxAttachments ||
      bytes.size() > kMaxAttachedBytes - attached_bytes_) {
    throw TraceError(
        fmt::format("cannot attach '{}': a trace holds {} attachments, of {} GiB in all, with names of {} bytes",
                    std::move(name), kMaxAttachments, kMaxAttachedBytes >> 30U, kMaxNameBytes));
  }
  ++attachment_count_;
  attached_bytes_ += bytes.size();
  flush();
  std::string heading;
  append_text(heading, name);
  append_number(heading, bytes.size());
  write_block(BlockType::kAttachment, heading);
  for (std::size_t start = 0; start < bytes.size(); start += kPieceBytes) {
    write_block(BlockType::kAttachmentPiece, bytes.substr(start, kPieceBytes));
  }
}

void TraceWriter::record(const Event& event) {
  expect_unfinished();
  if (event_count_ == 0) file_.publish();
  names_.note(event);
  hash_.record(event);
  events_.push_back(event);
  ++event_count_;
  if (events_.size() >= block_events_ || names_.pending_bytes() >= kPieceBytes) flush();
}

void TraceWriter::finish() {
  if (finished_) return;
  flush();
  std::string totals;
  append_number(totals, event_count_);
  append_number(totals, hash_.value());
  write_block(BlockType::kEnd, totals);
  file_.commit();
  finished_ = true;
}

/// Writes the pending names and then the events, so that a file cut short names every event that it holds.
void TraceWriter::flush() {
  if (names_.pending_bytes() > 0) write_block(BlockType::kNames, names_.take_pending());
  if (events_.empty()) return;
  const std::string content = encode_events(events_);
  events_.clear();
  block_events_ = std::min(2 * block_events_, kMaxBlockEvents);
  write_block(BlockType::kEvents, content);
}

void TraceWriter::expect_unfinished() const {
  if (finished_) throw std::logic_error("the trace is already finished");
}

}  // namespace attnsim::trace
