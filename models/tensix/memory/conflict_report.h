// Decides which of two unordered accesses is at fault, and says why.
#pragma once

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

/// `access` is the later one, and `clock` that of its agent.
void report_conflict(World& world, const ChipMemory& memory, const Conflict& conflict, const Access& access,
                     const Clock& clock);

}  // namespace attnsim::tensix
