// Picks a kernel's configuration as an autotuner does on the card, by timing each.
#pragma once

#include <functional>

#include "sim/scenario/scenario.h"

namespace attnsim {

struct Tuning {
  Scenario scenario;  ///< With the fastest candidate's keys; with the first's if none can run.
  std::string text;   ///< Lines for the description; empty if there was no choice.
};

/// Each candidate is `key=value` words. `time_us` runs in a process of its own, and throws for one that cannot run.
/// It is infinite for one that does not finish.
Tuning autotune(const Scenario& scenario, const std::vector<std::string>& candidates,
                const std::function<double(const Scenario&)>& time_us);

}  // namespace attnsim
