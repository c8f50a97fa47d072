// Which files a scenario leads to, without running it.
#pragma once

#include "sim/scenario/scenario.h"

namespace attnsim {

/// The files that the scenario names, and those that they lead to, such as a chip file's bases. A kernel's headers are
/// not among them.
std::set<std::string> input_files_of(const Scenario& scenario);

}  // namespace attnsim
