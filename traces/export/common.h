// What the exports share.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <ostream>

#include "traces/events/catalog.h"
#include "traces/events/event.h"
#include "traces/file/trace_error.h"

namespace attnsim::trace {

/// The most tracks in an export, far more than any chip has. It keeps a forged trace from exhausting memory.
inline constexpr std::size_t kMaxExportedTracks = 1 << 17;

/// Turns cycles into a format's own ticks.
class Timescale {
 public:
  Timescale(double clock_mhz, double ticks_per_microsecond) : ticks_per_cycle_(ticks_per_microsecond / clock_mhz) {
    if (!std::isfinite(ticks_per_cycle_) || ticks_per_cycle_ <= 0)
      throw TraceError("an export needs a positive clock rate");
  }

  /// The cycle in ticks, capped well inside the signed 64 bits that viewers use.
  std::uint64_t ticks(Cycle cycle) const {
    return std::llround(std::min(static_cast<double>(cycle) * ticks_per_cycle_, 0x1p62));
  }

 private:
  double ticks_per_cycle_;
};

/// Whether `event.value` is the level of the buffer or word `event.object`. A wait counts too: it is the only
/// event that shows the value of a word which is never signalled.
inline bool shows_level(const Event& event) {
  if (event.object == kNone) return false;
  if (event.kind != EventKind::kWaitBegin) {
    return event.kind == EventKind::kPush || event.kind == EventKind::kPop || event.kind == EventKind::kSignal;
  }
  return is_word_wait(static_cast<WaitKind>(event.detail));
}

/// The core whose buffers this event empties, if any. A Tensix launch does so without an event for each buffer.
inline std::optional<std::string> core_emptied_by(const Event& event, const Catalog& catalog) {
  if (event.kind != EventKind::kStart || event.actor == kNone) return std::nullopt;
  const Actor actor = catalog.actor(event.actor);
  const bool is_tensix = actor.name == "brisc" || actor.name == "ncrisc" || actor.name == "trisc0";
  return is_tensix ? std::optional(actor.core) : std::nullopt;
}

inline void flush_export(std::ostream& out) {
  if (!out.flush()) throw TraceError("cannot write the export");
}

}  // namespace attnsim::trace
