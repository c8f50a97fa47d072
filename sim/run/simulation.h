// One run of attnsim's own, from scenario to result: a ChipModule that has the process's SystemC simulation to itself.
// SystemC allows one simulation in a process; workers.h forks for more.
#pragma once

#include "sim/run/planned_run.h"

namespace attnsim {

inline namespace v1 {
class ChipModule;
}

class Simulation {
 public:
  /// Plans the run. Throws InputError or NotModelled. `inputs` must outlive the simulation.
  Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request);
  ~Simulation();

  /// Runs to the end, and gives the events to `sink` unless that is null.
  Result run(trace::EventSink* sink = nullptr) const;

  const ChipFile& chip_file() const { return planned().chip_file(); }
  bool timing_only() const { return planned().timing_only(); }
  Machine& machine() const { return planned().machine(); }

 private:
  PlannedRun& planned() const;

  std::unique_ptr<ChipModule> chip_;
};

/// For a forked worker: builds a machine in a new SystemC simulation, whatever the parent had built, and runs it.
Result run_apart(const std::function<std::unique_ptr<Machine>()>& build);

}  // namespace attnsim
