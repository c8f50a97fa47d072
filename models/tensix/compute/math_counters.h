#pragma once

#include "traces/events/event.h"

namespace attnsim::tensix {

/// Cycles in which the arithmetic units worked, as silicon's performance counters report them.
struct MathCounters {
  Cycle matrix = 0;
  Cycle vector = 0;
  Cycle either = 0;
};

}  // namespace attnsim::tensix
