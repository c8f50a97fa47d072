// Streams a run into a trace file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/output_file.h"
#include "traces/events/event_hash.h"
#include "traces/file/encoding/blocks.h"
#include "traces/file/encoding/names.h"
#include "traces/file/trace_error.h"

namespace attnsim::trace {

/// Holds one block of events at a time. Every call throws InputError if the file cannot be written.
class TraceWriter final : public EventSink {
 public:
  /// A file already at `path` stays until the first event or `finish`. `catalog` is asked about each id once, from
  /// the `record` that first uses it.
  TraceWriter(const std::filesystem::path& path, const Catalog& catalog);
  /// Without `finish`, the events so far are left as a trace that was cut short.
  ~TraceWriter() override;

  /// Stores a named file in the trace, at any time before `finish`. A name used again replaces the earlier one.
  void attach(std::string name, std::string_view bytes);
  void record(const Event& event) override;
  /// Writes the event count and hash, and closes the file. Nothing may be added afterwards.
  void finish();

  /// What an EventHash gives for the events so far.
  std::uint64_t event_hash() const { return hash_.value(); }

 private:
  /// Blocks double from this size, so that a cut loses only part of even a short run.
  static constexpr std::size_t kFirstBlockEvents = 32;

  void write_block(BlockType type, std::string_view content) { file_.write(blocks_.encode(type, content)); }
  void flush();
  void expect_unfinished() const;

  OutputFile file_;
  BlockEncoder blocks_;
  NameEncoder names_;
  EventHash hash_;
  std::vector<Event> events_;
  std::size_t block_events_ = kFirstBlockEvents;
  std::uint64_t event_count_ = 0;
  std::size_t attachment_count_ = 0;
  std::uint64_t attached_bytes_ = 0;
  bool finished_ = false;
};

}  // namespace attnsim::trace
