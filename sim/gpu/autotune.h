// Picks a kernel's configuration as an autotuner does on the card, by timing each.
#pragma once

#include <functional>

#include "sim/scenario/scenario.h"

namespace attnsim {

struct Tuning {
  Scenario scenario;  ///< Has the fastest candidate's keys, or the first's if none can run.
  std::string text;   ///< Lines for the description; empty if there was no choice.
};

/// Times the scenario with each candidate, which is `key=value` words. `time_us` is called in a process of its own.
/// It throws for a candidate that cannot run, and returns infinity for one that does not finish.
Tuning autotune(const Scenario& scenario, const std::vector<std::string>& candidates,
                const std::function<double(const Scenario&)>& time_us);

}  // namespace attnsim
