// What the parts of any chip share during one run: the time, the names, and where events and findings go.
#pragma once

#include "models/common/numbers/random.h"
#include "models/common/schedule/event_queue.h"
#include "models/common/schedule/run.h"
#include "traces/hang/hang.h"

namespace attnsim {

/// `Names` is the chip's trace::Catalog, which also hands out labels.
template <typename Names>
class RunContext {
 public:
  template <typename... ForNames>
  explicit RunContext(const RunOptions& run_options, const ForNames&... for_names)
      : options(run_options),
        jitter(run_options.jitter_seed),
        names(for_names...),
        findings(names, run_options.silences) {}

  Cycle now() const { return queue.now(); }
  bool tracing() const { return sink != nullptr; }

  /// Stamps the event with the current cycle.
  void emit(const trace::Event& event) {
    trace::Event& kept = hang.next_event();
    kept = event;
    kept.cycle = now();
    if (sink != nullptr) sink->record(kept);
  }

  /// Reports a fault. `describe` returns the Diagnosis, and is called only the first time that this kind occurs at this
  /// origin.
  template <typename Describe>
  void raise(FindingKind kind, Origin origin, Describe describe) {
    raise_at(now(), kind, origin, describe);
  }
  template <typename Describe>
  void advise(FindingKind kind, Origin origin, Describe describe) {
    raise_at(now(), kind, origin, describe, Weight::kAdvice);
  }
  template <typename Describe>
  [[gnu::cold, gnu::noinline]] void raise_at(Cycle cycle, FindingKind kind, Origin origin, Describe describe,
                                             Weight weight = Weight::kFault) {
    if (const trace::Finding* finding = findings.raise(weight, kind, origin, cycle, describe))
      announce(*finding, origin);
  }

  const RunOptions& options;
  Jitter jitter;
  trace::EventSink* sink = nullptr;
  trace::HangAnalyzer hang;
  EventQueue queue;
  Names names;
  Findings findings;

 private:
  [[gnu::noinline]] void announce(const trace::Finding& finding, Origin origin) {
    emit({.kind = trace::EventKind::kFinding,
          .detail = static_cast<std::uint8_t>(finding.severity),
          .actor = origin.actor,
          .site = origin.site,
          .other = names.label_of(std::string(trace::name_of(finding.kind)) + ": " + finding.message),
          .amount = static_cast<std::int64_t>(finding.cycle - now())});
  }
};

}  // namespace attnsim
