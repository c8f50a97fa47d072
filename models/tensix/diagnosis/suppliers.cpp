#include "models/tensix/diagnosis/suppliers.h"

#include <set>

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/calls/buffer_calls.h"

namespace attnsim::tensix {
namespace {

/// The agent that does a unit's next work: a TRISC's engine if that has operations queued, or else the unit itself.
AgentId source_of_work(const Core& core, Unit unit) {
  if (unit < Unit::kTrisc0) return agent_of(core.index(), unit);
  const Unit trisc = feeder_of(unit);
  return agent_of(core.index(), core.coprocessor()->engine_of(trisc).next() != nullptr ? engine_fed_by(trisc) : trisc);
}

bool has_served(const CircularBuffer& buffer, Unit unit, bool with_data) {
  return with_data ? buffer.was_pushed_by(unit) : buffer.was_popped_by(unit);
}

/// Whether another core with the waiter's code is served by a processor that has no kernel on the waiter's core.
bool lacks_usual_supplier(const std::vector<Core*>& cores, const Processor& waiter) {
  return std::ranges::any_of(cores, [&](const Core* core) {
    const Processor* twin = core ? processor_on(*core, waiter.unit()) : nullptr;
    if (twin == nullptr || &twin->hart().image() != &waiter.hart().image()) return false;
    const CircularBuffer* buffer = core->buffer(waiter.wait().buffer->spec().index);
    return buffer != nullptr && std::ranges::any_of(core->processors(), [&](const auto& other) {
             return has_served(*buffer, other->unit(), waiter.wait().kind == trace::WaitKind::kData) &&
                    processor_on(waiter.core(), other->unit()) == nullptr;
           });
  });
}

/// Who could serve the waiter's buffer. In order of preference: the processors that have served it so far, that hold
/// its pages, whose code names it, whose code could serve it, and that were halted (the compiler may have cut their
/// code down to an endless loop).
Agents buffer_suppliers(const std::vector<Core*>& cores, const Processor& waiter) {
  const CircularBuffer& buffer = *waiter.wait().buffer;
  const std::uint32_t index = buffer.spec().index;
  const bool wants_data = waiter.wait().kind == trace::WaitKind::kData;
  const std::uint32_t service = wants_data ? ATTNSIM_CB_PUSH : ATTNSIM_CB_POP;
  std::array<Agents, 5> by_likelihood;
  auto& [past, holding, naming, possible, stopped] = by_likelihood;
  for (const auto& other : waiter.core().processors()) {
    const AgentId agent = source_of_work(waiter.core(), other->unit());
    if (has_served(buffer, other->unit(), wants_data)) past.push_back(agent);
    if (other.get() == &waiter) continue;
    if (other->buffers().holds_pages(index, wants_data ? End::kBack : End::kFront)) holding.push_back(agent);
    if (other->hart().image().names_in_call(service, index)) naming.push_back(agent);
    if (other->hart().image().may_call(service, index)) possible.push_back(agent);
    if (other->state() == Processor::State::kHalted) stopped.push_back(agent);
  }
  if (!possible.empty() && lacks_usual_supplier(cores, waiter)) possible.clear();
  return likeliest(by_likelihood);
}

Agents possible_suppliers(const Standstill& chip, AgentId agent) {
  if (const Processor* processor = chip.processor(agent)) {
    if (!is_waiting(processor)) return {};
    const Wait& wait = processor->wait();
    if (wait.unit) return {agent_of(group_of(agent), *wait.unit)};
    if (wait.is_for_words) return possible_signallers(chip, *processor);
    return wait.buffer != nullptr ? buffer_suppliers(chip.cores, *processor) : Agents{};
  }
  if (unit_of(agent) < Unit::kUnpack) return {};
  const Core& core = *chip.cores[group_of(agent)];
  const auto* next = core.coprocessor()->engine_of(feeder_of(unit_of(agent))).next();
  return next != nullptr ? Agents{source_of_work(core, Coprocessor::describe_wait(next->timing.needs).second)}
                         : Agents{};
}

/// Whether `agent` is stuck for a reason that does not lead back to `waiter`.
bool is_stuck_elsewhere(const Standstill& chip, AgentId agent, AgentId waiter) {
  if (!is_waiting(chip.processor(agent))) return false;
  std::set<AgentId> seen = {agent};
  for (Agents open = {agent}; !open.empty();) {
    const Agents suppliers = possible_suppliers(chip, open.back());
    open.pop_back();
    if (std::ranges::count(suppliers, waiter) != 0) return false;
    std::ranges::copy_if(suppliers, std::back_inserter(open), [&](AgentId next) { return seen.insert(next).second; });
  }
  return true;
}

}  // namespace

Agents suppliers_of(const Standstill& chip, AgentId agent) {
  Agents possible = possible_suppliers(chip, agent);
  const Processor* waiter = chip.processor(agent);
  if (possible.size() < 2 || !waiter->wait().is_for_words) return possible;
  const Agents behind = laggards(*waiter, possible);
  // Signallers may owe different amounts, so one that lags is blamed only if no other has a reason to be late.
  const auto has_reason = [&](AgentId other) {
    return std::ranges::count(behind, other) == 0 && is_stuck_elsewhere(chip, other, agent);
  };
  return behind.empty() || std::ranges::any_of(possible, has_reason) ? possible : behind;
}

}  // namespace attnsim::tensix
