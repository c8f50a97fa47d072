#pragma once

#include "sim/result/result.h"
#include "traces/file/trace_reader.h"

namespace attnsim {

/// The zones that a trace's events close, as a result would list them.
std::vector<Zone> recorded_zones(const trace::TraceReader& trace);

}  // namespace attnsim
