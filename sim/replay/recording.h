// What a trace carries beside its events, so that the run can be made again.
#pragma once

#include "sim/run/simulation.h"
#include "traces/file/trace_reader.h"

namespace attnsim {

inline constexpr const char* kRecordedChipPath = "recorded-chip.yaml";
/// The version of the rules by which a chip file or a config.json is read. A trace of earlier rules is migrated.
inline constexpr int kInputRules = 4;

/// Runs the simulation, streaming it into a trace at `path`, and to `also` unless that is null.
Result run_recorded(Simulation& simulation, const Scenario& scenario, Inputs& inputs, const std::string& path,
                    trace::EventSink* also);

/// A few words on what the run's trace holds, so that the user knows what they share.
std::string recorded_contents_text(const Inputs& inputs);

/// How and by which release a trace was recorded. Any field may be missing from a file that was cut short.
struct Manifest {
  std::string version;
  bool timing_only = false;
  double clock_mhz = 1000;
  int input_rules = 1;

  static Manifest of(const trace::TraceReader& trace);
};

/// The recorded scenario. Its chip is the copy inside the trace, and not this release's chip of the same name.
Scenario recorded_scenario(const trace::TraceReader& trace);

/// The recorded `status` and `cycles`, and the rest of the result, or an empty object.
Json recorded_result(const trace::TraceReader& trace);

}  // namespace attnsim
