// One run, from scenario to result. SystemC allows one in a process; workers.h forks for more.
#pragma once

#include "sim/run/machine.h"
#include "sim/scenario/keys.h"

namespace attnsim {

class Simulation {
 public:
  /// Plans the run. Throws InputError or NotModelled. `inputs` must outlive the simulation.
  Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request);

  /// `sink` may be null.
  Result run(trace::EventSink* sink = nullptr) const;

  const ChipFile& chip_file() const { return chip_file_; }
  bool timing_only() const { return timing_only_; }
  Machine& machine() const { return *machine_; }

 private:
  ChipFile chip_file_;
  bool timing_only_;
  std::unique_ptr<Machine> machine_;
};

}  // namespace attnsim
