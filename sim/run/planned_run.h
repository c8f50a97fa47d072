// What is inside a ChipModule: a scenario, planned for its chip, with the chip built and ready for SystemC to run.
#pragma once

#include "sim/run/machine.h"
#include "sim/scenario/keys.h"

namespace attnsim {

class PlannedRun {
 public:
  /// Plans the run. Throws InputError or NotModelled. `inputs` must outlive it.
  PlannedRun(const Scenario& scenario, Inputs& inputs, const RunRequest& request);

  /// Sums up the run. Call it once, after the run has ended. If the run threw, this rethrows.
  Result result() const;

  const ChipFile& chip_file() const { return chip_file_; }
  bool timing_only() const { return timing_only_; }
  Machine& machine() const { return *machine_; }

 private:
  ChipFile chip_file_;
  bool timing_only_;
  std::unique_ptr<Machine> machine_;
};

}  // namespace attnsim
