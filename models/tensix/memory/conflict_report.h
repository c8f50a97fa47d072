// Decides which of two unordered accesses is at fault, and says why.
#pragma once

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

/// Raises the finding for a conflict. `access` is the later of the two accesses, and `clock` that of its agent.
void report_conflict(World& world, const ChipMemory& memory, const Conflict& conflict, const Access& access,
                     const Clock& clock);

}  // namespace attnsim::tensix
