// Who could change a word that a stuck processor waits on.
#pragma once

#include "models/tensix/diagnosis/final_state.h"

namespace attnsim::tensix {

/// The agents that have changed the awaited words, and for a count also those that may yet add to it. If nothing has
/// changed the words, the agents whose code could.
Agents possible_signallers(const Standstill& chip, const Processor& waiter);

/// The agents among `possible` that have signalled less often than the others. Empty unless their missing signals are
/// exactly what the awaited count lacks.
Agents laggards(const Processor& waiter, const Agents& possible);

}  // namespace attnsim::tensix
