// Listens to a replay, and says whether the chip did what the trace recorded.
#pragma once

#include <unordered_map>

#include "traces/events/event_hash.h"
#include "traces/file/trace_reader.h"

namespace attnsim {

class Verifier final : public trace::EventSink {
 public:
  /// `catalog` names the ids of the new run.
  Verifier(const trace::TraceReader& trace, const trace::Catalog& catalog);

  void record(const trace::Event& event) override {
    all_.record(event);
    of_chip_.record(event);
  }

  /// What was verified, or nothing if the runs differ. Of a run that was `stopped`, or a trace that was cut short,
  /// the part that both have is compared.
  std::optional<std::string> verdict(bool stopped) const;

 private:
  /// Counts all events, and hashes the first `limit` of them.
  class Prefix final : public trace::EventSink {
   public:
    /// If `labels` is given, only what the chip did is hashed. That leaves out diagnoses, which a later release may
    /// word better, and source lines, which move when a built-in GPU kernel is edited. A label then counts by its
    /// text, since findings shift the labels' ids.
    explicit Prefix(std::uint64_t limit, const trace::Catalog* labels = nullptr) : limit_(limit), labels_(labels) {}

    void record(const trace::Event& event) override;
    std::uint64_t count() const { return count_; }
    std::uint64_t value() const { return hash_.value(); }

   private:
    std::uint64_t limit_;
    const trace::Catalog* labels_;
    std::unordered_map<trace::LabelId, std::uint32_t> label_hashes_;
    std::uint64_t count_ = 0;
    trace::EventHash hash_;
  };

  static std::uint64_t most_chip_events(const trace::TraceReader& trace);
  bool matches(const Prefix& live, const trace::Catalog* labels, bool whole) const;

  const trace::TraceReader& trace_;
  Prefix all_;
  Prefix of_chip_;
};

}  // namespace attnsim
