// Judges whether an access to a memory is ordered with the ones before, and says what would order it.
#pragma once

#include "models/tensix/memory/bounds_check.h"

namespace attnsim::tensix {

/// Logs the access, and raises `missing_barrier`, `cb_protocol` or `race` if it conflicts with an earlier one.
void check_order(World& world, ChipMemory& memory, Range range, const Access& access, const Clock& clock);

/// Calls check_bounds, and check_order where the bytes can change.
void check_access(World& world, ChipMemory& memory, Range range, const Access& access, const Clock& clock);

}  // namespace attnsim::tensix
