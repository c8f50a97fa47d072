// Who could change a word that a stuck processor waits on.
#pragma once

#include "models/tensix/core/processor.h"
#include "models/tensix/host.h"

namespace attnsim::tensix {

using Agents = std::vector<AgentId>;

/// A chip at the end of its run.
struct Standstill {
  const Program& program;
  const std::vector<std::unique_ptr<Core>>& cores;
  const Host& host;

  /// Null for an engine or the host.
  const Processor* processor(AgentId agent) const;
};

inline bool is_waiting(const Processor* processor) {
  return processor != nullptr && processor->state() == Processor::State::kWaiting;
}

const Processor* processor_on(const Core& core, Unit unit);

/// The first that is not empty.
Agents likeliest(std::span<const Agents> by_likelihood);

/// Those that have changed its words, and for a count those that may yet; failing that, those whose code could.
Agents possible_signallers(const Standstill& chip, const Processor& waiter);

/// The senders that have signalled less often than the others, if that accounts for all that the count lacks.
Agents laggards(const Processor& waiter);

}  // namespace attnsim::tensix
