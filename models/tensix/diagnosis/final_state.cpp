#include "models/tensix/diagnosis/final_state.h"

namespace attnsim::tensix {

const Processor* Standstill::processor(AgentId agent) const {
  const std::size_t core = group_of(agent);
  return core < cores.size() && cores[core] ? processor_on(*cores[core], unit_of(agent)) : nullptr;
}

const Processor* processor_on(const Core& core, Unit unit) {
  const auto found = std::ranges::find(core.processors(), unit, &Processor::unit);
  return found == core.processors().end() ? nullptr : found->get();
}

Agents likeliest(std::span<const Agents> by_likelihood) {
  const auto first = std::ranges::find_if(by_likelihood, [](const Agents& agents) { return !agents.empty(); });
  return first == by_likelihood.end() ? Agents{} : *first;
}

}  // namespace attnsim::tensix
