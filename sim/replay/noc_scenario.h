// The run that replays a NoC trace from silicon.
#pragma once

#include <string>
#include <vector>

#include "traces/import/noc_import.h"

namespace attnsim {

/// The arguments of `attnsim run` for it. The chip is a Wormhole unless `overrides` name another. Cards differ in which
/// rows and columns are fused off, so any that the trace uses are switched on.
std::vector<std::string> noc_trace_arguments(const std::string& path, const trace::NocTrace& recorded,
                                             const std::vector<std::string>& overrides);

}  // namespace attnsim
