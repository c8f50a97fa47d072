// `attnsim replay` for the NoC traces of tt-metal's profiler.
#pragma once

#include "sim/cli/commands/commands.h"

namespace attnsim {

bool is_noc_trace(const std::string& path);

/// Prints predicted beside recorded cycles, and the busiest links.
ExitStatus replay_noc_trace(const ReplayCommand& command);

}  // namespace attnsim
