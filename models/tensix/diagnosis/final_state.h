#pragma once

#include "models/tensix/core/processor.h"
#include "models/tensix/program/host_script.h"

namespace attnsim::tensix {

using Agents = std::vector<AgentId>;

/// A chip at the end of its run.
struct Standstill {
  const Program& program;
  const std::vector<Core*>& cores;
  const HostScript& host;

  /// The processor that an agent stands for; null for an engine or the host.
  const Processor* processor(AgentId agent) const;
};

inline bool is_waiting(const Processor* processor) {
  return processor != nullptr && processor->state() == Processor::State::kWaiting;
}

const Processor* processor_on(const Core& core, Unit unit);

/// The first of the lists that is not empty.
Agents likeliest(std::span<const Agents> by_likelihood);

}  // namespace attnsim::tensix
