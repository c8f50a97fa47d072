// What a stuck processor's suppliers are seen to have done wrong.
#pragma once

#include "models/tensix/diagnosis/final_state.h"

namespace attnsim::tensix {

/// For each supplier, the fields of its kSupplier event that describe the mistake.
using Leads = std::map<AgentId, trace::Event>;

Leads leads_on(const Standstill& chip, const Processor& waiter, const Agents& suppliers);

}  // namespace attnsim::tensix
