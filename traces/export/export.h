// A trace in the formats of other tools. Each streams, and throws TraceError if `out` fails.
#pragma once

#include <iosfwd>

#include "traces/file/trace_reader.h"

namespace attnsim::trace {

/// Perfetto's TrackEvent protobuf: a process for each core and a track for each actor, buffer and word.
void export_perfetto(const TraceReader& trace, std::ostream& out, double clock_mhz);

/// A value change dump of the levels of buffers and words, with a scope for each core.
void export_vcd(const TraceReader& trace, std::ostream& out, double clock_mhz);

/// One JSON object for each event, with names in place of ids.
void export_jsonl(const TraceReader& trace, std::ostream& out);

}  // namespace attnsim::trace
