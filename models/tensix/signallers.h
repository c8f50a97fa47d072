// Who could change a word that a stuck processor waits on.
#pragma once

#include "models/tensix/standstill.h"

namespace attnsim::tensix {

/// Those that have changed its words, and for a count those that may yet; failing that, those whose code could.
Agents possible_signallers(const Standstill& chip, const Processor& waiter);

/// Those that have signalled less often than the others, or never, if that accounts for all that the count lacks.
Agents laggards(const Processor& waiter, const Agents& possible);

}  // namespace attnsim::tensix
