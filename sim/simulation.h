// One run, from scenario to result. SystemC allows one in a process; workers.h forks for more.
#pragma once

#include <limits>

#include "models/tensix/chip.h"
#include "sim/keys.h"
#include "sim/result/result.h"

namespace attnsim {

struct RunRequest {
  bool timing_only = false;
  Cycle stop_at = std::numeric_limits<Cycle>::max();
  std::function<void(const std::string&)> print;  ///< Takes warnings and DPRINT lines; null drops them.
};

class Simulation {
 public:
  /// Plans the run. Throws InputError or NotModelled. `inputs` must outlive the simulation.
  Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// `sink` may be null.
  Result run(trace::EventSink* sink = nullptr);

  const ChipFile& chip_file() const { return chip_file_; }
  const Plan& plan() const { return *plan_; }
  tensix::Chip& chip() const { return *chip_; }

 private:
  ChipFile chip_file_;
  tensix::ChipSpec spec_;
  const Kernel& kernel_;
  std::unique_ptr<Plan> plan_;
  tensix::RunOptions options_;
  std::unique_ptr<tensix::Chip> chip_;
};

}  // namespace attnsim
