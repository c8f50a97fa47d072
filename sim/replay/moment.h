#pragma once

#include <functional>

#include "traces/events/catalog.h"

namespace attnsim {

/// The cycle of the event that `--until` names as `KIND[:NAME][@x,y][#N]`, among those that `play` gives. The kinds
/// are push, pop, signal, wait, zone and finding. Without #N it is the last such event, or the first finding.
/// Throws InputError if there is none.
Cycle cycle_of_moment(const std::string& moment, const trace::Catalog& catalog,
                      const std::function<void(trace::EventSink&)>& play);

}  // namespace attnsim
