// Makes a trace of an earlier release run as it did then.
#pragma once

#include "kernels/plan/inputs.h"
#include "sim/scenario/scenario.h"
#include "traces/file/trace_reader.h"

namespace attnsim {

/// The recorded files and kernels, changed where that makes this release read them as the recording one did.
/// Nothing if the trace's own attachments will do. A run that simulated a Llama-style layer for another kind of model
/// stays refused.
std::optional<Inputs::Archive> migrated_inputs(const trace::TraceReader& trace);

/// The recorded scenario, with any key whose default has since changed given as the recording release had it.
Scenario migrated_scenario(const trace::TraceReader& trace);

}  // namespace attnsim
