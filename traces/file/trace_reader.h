// Opens a trace file, which may come from anyone.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "traces/events/catalog.h"
#include "traces/file/trace_error.h"

namespace attnsim::trace {

/// Holds the names and attachments in memory; events are streamed from the file at each `play`.
class TraceReader final : public Catalog {
 public:
  /// Checks the whole file. Throws TraceError if it is unreadable, not a trace, corrupted or of a newer version.
  /// A file that was cut short opens up to its last whole block.
  explicit TraceReader(const std::filesystem::path& path);
  static TraceReader from_bytes(std::string bytes);

  std::uint32_t version() const;
  /// False if the file was cut short.
  bool complete() const;
  /// Empty if the file was cut short.
  std::optional<std::uint64_t> event_hash() const;
  std::uint64_t event_count() const;
  Cycle last_cycle() const;
  /// Whole ones only. Their names are the sender's choice: never use one as a path.
  const std::map<std::string, std::string>& attachments() const;

  /// Gives every event to `sink`, in the recorded order. A forged file may hold any kinds, ids and cycles.
  void play(EventSink& sink) const;

  /// An id that the file does not name gets a placeholder.
  Actor actor(ActorId id) const override;
  Object object(ObjectId id) const override;
  Site site(SiteId id) const override;
  std::string label(LabelId id) const override;

 private:
  struct Contents;
  explicit TraceReader(std::shared_ptr<Contents> contents);

  std::shared_ptr<const Contents> contents_;
};

}  // namespace attnsim::trace
