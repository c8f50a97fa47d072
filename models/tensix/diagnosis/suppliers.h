// Who could free a stuck processor or engine.
#pragma once

#include "models/tensix/diagnosis/signallers.h"

namespace attnsim::tensix {

/// The agents that could end the wait of `agent`. Empty if it is not waiting.
Agents suppliers_of(const Standstill& chip, AgentId agent);

}  // namespace attnsim::tensix
