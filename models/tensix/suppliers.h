// Who could free a stuck processor or engine.
#pragma once

#include "models/tensix/signallers.h"

namespace attnsim::tensix {

/// Empty for one that does not wait.
Agents suppliers_of(const Standstill& chip, AgentId agent);

}  // namespace attnsim::tensix
