// The report of one run.
#pragma once

#include "sim/report/report_file.h"
#include "sim/simulation.h"
#include "traces/trace_reader.h"
#include "viz/report/timeline.h"

namespace attnsim {

/// With an empty path it does nothing.
class RunPage {
 public:
  explicit RunPage(const std::string& path) : file_(path) {}

  /// For the run's events; null if no report is wanted.
  trace::EventSink* sink() { return file_.is_wanted() ? &timeline_ : nullptr; }
  void write(const Simulation& simulation, const Result& result, const Inputs& inputs);
  /// From a trace that cannot be run again, with the result that it tells of.
  void write_recorded(const trace::TraceReader& trace, const Json& result) const;

 private:
  ReportFile file_;
  viz::Timeline timeline_;
};

}  // namespace attnsim
