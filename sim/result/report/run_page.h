// The report of one run.
#pragma once

#include "sim/result/report/report_file.h"
#include "sim/run/simulation.h"
#include "traces/file/trace_reader.h"
#include "viz/report/timeline.h"

namespace attnsim {

/// Collects a run's timeline and writes its page. With an empty path it does nothing.
class RunPage {
 public:
  explicit RunPage(const std::string& path) : file_(path) {}

  /// Takes the run's events for the timeline. Null if no report is wanted.
  trace::EventSink* sink() { return file_.is_wanted() ? &timeline_ : nullptr; }
  void write(const Simulation& simulation, const Result& result, const Inputs& inputs);
  /// Writes the page from the recorded events and result, for a trace that cannot be run again.
  void write_recorded(const trace::TraceReader& trace, const Json& result) const;

 private:
  ReportFile file_;
  viz::Timeline timeline_;
};

}  // namespace attnsim
