// Opens a trace file, which may come from anyone.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "traces/file/encoding/blocks.h"
#include "traces/file/encoding/names.h"
#include "traces/file/trace_error.h"

namespace attnsim::trace {

/// Holds the names and attachments in memory; events are streamed from the file at each `play`.
class TraceReader final : public StoredCatalog {
 public:
  /// Checks the whole file. Throws TraceError if it is unreadable, not a trace, corrupted or of a newer version.
  /// A file that was cut short opens up to its last whole block.
  explicit TraceReader(const std::filesystem::path& path);
  static TraceReader from_bytes(std::string bytes);

  std::uint32_t version() const { return version_; }
  /// False if the file was cut short.
  bool complete() const { return event_hash_.has_value(); }
  /// The recorded hash of the events. Empty if the file was cut short.
  std::optional<std::uint64_t> event_hash() const { return event_hash_; }
  std::uint64_t event_count() const { return event_count_; }
  Cycle last_cycle() const { return last_cycle_; }
  /// The attachments that are whole. Their names are the sender's choice: never use one as a path.
  const std::map<std::string, std::string>& attachments() const { return attachments_; }

  /// Gives every event to `sink`, in the recorded order. A forged file may hold any kinds, ids and cycles.
  void play(EventSink& sink) const;

 private:
  explicit TraceReader(std::unique_ptr<InputFile> file);
  void load();
  void load_attachment(BlockCursor& cursor);
  void load_end(BlockCursor& cursor, std::uint64_t hash);

  std::unique_ptr<InputFile> file_;
  std::uint32_t version_ = 0;
  std::map<std::string, std::string> attachments_;
  std::uint64_t attached_bytes_ = 0;
  std::uint64_t event_count_ = 0;
  Cycle last_cycle_ = 0;
  std::optional<std::uint64_t> event_hash_;
};

}  // namespace attnsim::trace
