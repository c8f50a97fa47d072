#include "sim/replay/recorded_run.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text/text.h"
#include "sim/replay/recording.h"
#include "viz/finding_text.h"

namespace attnsim {
namespace {

class Listener final : public trace::EventSink {
 public:
  explicit Listener(const trace::Catalog& catalog) : catalog_(catalog) {}

  void record(const trace::Event& event) override {
    constexpr std::size_t kMostFindings = 10'000;
    hang.record(event);
    if (event.kind != trace::EventKind::kFinding || findings.size() == kMostFindings) return;
    const std::string label = catalog_.label(event.other);
    const std::size_t colon = std::min(label.find(": "), label.size());
    const trace::Actor actor = event.actor == trace::kNone ? trace::Actor{} : catalog_.actor(event.actor);
    findings.push_back({.kind = trace::finding_kind_named(label.substr(0, colon)).value_or(FindingKind::kRefused),
                        .severity = event.detail == 0 ? trace::Severity::kError : trace::Severity::kNote,
                        .cycle = trace::cycle_of_finding(event),
                        .actor = actor,
                        .site = catalog_.site(event.site),
                        .message = label.substr(std::min(colon + 2, label.size())),
                        .cores = {actor.core}});
  }

  trace::HangAnalyzer hang;
  std::vector<trace::Finding> findings;

 private:
  const trace::Catalog& catalog_;
};

}  // namespace

RecordedRun::RecordedRun(const trace::TraceReader& trace) : trace_(trace), cycles_(trace.last_cycle()) {
  Listener listener(trace);
  trace.play(listener);
  hang_ = listener.hang.explain(trace);
  findings_ = std::move(listener.findings);
  std::ranges::stable_sort(findings_, {}, &trace::Finding::severity);

  const bool has_error = !findings_.empty() && findings_.front().severity == trace::Severity::kError;
  status_ = name_of(hang_.is_hang() ? Status::kDeadlock : Status::kStopped);
  if (has_error && !hang_.is_hang()) status_ = name_of(Status::kFault);
  Json recorded = recorded_result(trace);
  if (recorded["status"].is_string()) status_ = recorded["status"];
  if (recorded["cycles"].is_number_unsigned()) cycles_ = recorded["cycles"].get<std::uint64_t>();
}

Json RecordedRun::to_json() const {
  Json json = recorded_result(trace_);
  const Json recorded_findings = json["findings"];
  json["status"] = status_;
  json["cycles"] = cycles_;
  add_faults(json, findings_, hang_);
  // The stored result has more of each finding than its event does.
  if (recorded_findings.is_array()) json["findings"] = recorded_findings;
  return json;
}

std::string RecordedRun::text() const {
  return fmt::format("{}status    {}\ntime      cycle {}\n", viz::faults_text(findings_, hang_), printable(status_),
                     cycles_);
}

}  // namespace attnsim
