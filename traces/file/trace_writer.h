// Streams a run into a trace file.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "traces/events/catalog.h"
#include "traces/events/event_hash.h"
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

  /// At any time before `finish`. A name used again replaces the earlier attachment.
  void attach(std::string name, std::string_view bytes);
  void record(const Event& event) override;
  /// Writes the event count and hash, and closes the file. Nothing may be added afterwards.
  void finish();

  /// What an EventHash gives for the events so far.
  std::uint64_t event_hash() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace attnsim::trace
