#pragma once

#include "kernels/plan/inputs.h"
#include "traces/trace_reader.h"

namespace attnsim {

/// The recorded files and kernels, changed where that makes this release read them as the recording one did.
/// Nothing if the trace's own attachments will do.
std::optional<Inputs::Archive> migrated_inputs(const trace::TraceReader& trace);

}  // namespace attnsim
