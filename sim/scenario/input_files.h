// Which files a scenario leads to, without running it.
#pragma once

#include "sim/scenario/scenario.h"

namespace attnsim {

/// Those that it names, a chip file's bases and the config in a model's folder; not a kernel's headers.
std::set<std::string> input_files_of(const Scenario& scenario);

}  // namespace attnsim
