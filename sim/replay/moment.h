#pragma once

#include "traces/trace_reader.h"

namespace attnsim {

/// The cycle that `--until` names: a number, or an event of the trace as `KIND[:NAME][@x,y][#N]`. The kinds are push,
/// pop, signal, wait, zone and finding. Without #N it is the last such event, or the first finding.
/// Throws InputError if there is none.
Cycle cycle_of_moment(const std::string& moment, const trace::TraceReader& trace);

}  // namespace attnsim
