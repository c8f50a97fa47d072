#include "models/tensix/signallers.h"

namespace attnsim::tensix {
namespace {

bool waits_for_a_count(const Processor& waiter) {
  return waiter.wait().kind != trace::WaitKind::kWordChanges && waiter.wait().wanted > 1;
}

bool waits_at_the_line_of(const Processor& other, const Processor& waiter) {
  return is_waiting(&other) && other.origin().site == waiter.origin().site;
}

bool waits_for_a_signal_of(const Processor& other, const Processor& waiter) {
  return is_waiting(&other) && other.wait().is_for_words &&
         std::ranges::any_of(other.awaited_words(), [&](std::uint32_t address) {
           return other.core().l1().signal_words().at(address).signallers.contains(waiter.agent());
         });
}

std::span<const std::uint32_t> arguments_of(const Program& program, const Processor& processor) {
  for (const KernelSpec& kernel : program.kernels) {
    const std::size_t position = std::ranges::find(kernel.cores, processor.core().coord()) - kernel.cores.begin();
    if (kernel.first_unit == processor.unit() && position < kernel.arguments.size()) return kernel.arguments[position];
  }
  return {};
}

/// Whether its run-time arguments hold the waiter's node as a pair of coordinates.
bool is_told_of(const Program& program, const Processor& other, const Processor& waiter) {
  const Node node = waiter.world().spec.node_of(waiter.core().coord());
  const auto words = arguments_of(program, other);
  const auto is_pair = [&](std::uint32_t x, std::uint32_t y) { return Node{x, y} == node; };
  return std::ranges::adjacent_find(words, is_pair) != words.end();
}

/// Or apart, as in one row and a list of columns.
bool has_coordinates_of(const Program& program, const Processor& other, const Processor& waiter) {
  const Node node = waiter.world().spec.node_of(waiter.core().coord());
  const auto words = arguments_of(program, other);
  return std::ranges::count(words, node.x) != 0 && std::ranges::count(words, node.y) != 0;
}

/// Weaker signs count only for a word that nothing has signalled, since those of a count would name only the senders
/// that are known already.
Agents likely_signallers(const Standstill& chip, const Processor& waiter, bool is_unsignalled) {
  constexpr std::array kSignals = {ATTNSIM_NOC_ATOMIC, ATTNSIM_NOC_INLINE, ATTNSIM_NOC_MULTICAST};
  std::array<Agents, 5> by_likelihood;
  const auto rank = [&](const Processor& other) {
    const Image& image = other.hart().image();
    const bool signals = std::ranges::any_of(kSignals, [&](auto service) { return image.may_call(service); });
    if (signals && is_told_of(chip.program, other, waiter)) by_likelihood[0].push_back(other.agent());
    if (is_unsignalled && !waits_at_the_line_of(other, waiter)) {
      if (waits_for_a_signal_of(other, waiter)) by_likelihood[1].push_back(other.agent());
      if (signals && has_coordinates_of(chip.program, other, waiter)) by_likelihood[2].push_back(other.agent());
    }
    if (signals) by_likelihood[3].push_back(other.agent());
    if (&other.core() == &waiter.core() || image.may_call(ATTNSIM_NOC_WRITE)) by_likelihood[4].push_back(other.agent());
  };
  for (const auto& core : chip.cores) {
    if (!core) continue;
    for (const auto& other : core->processors()) {
      if (other.get() != &waiter && !other->is_trisc()) rank(*other);
    }
  }
  return likeliest(by_likelihood);
}

/// Those that may yet add to a count, though they never have.
Agents silent_signallers(const Standstill& chip, const Processor& waiter, const Agents& heard) {
  const bool is_handshake =
      std::ranges::all_of(heard, [&](AgentId agent) { return is_waiting(chip.processor(agent)); });
  // In a handshake each sender signals once a round, so a silent one would owe as much as the others have sent.
  const SignalWord& word = waiter.core().l1().signal_words().at(waiter.awaited_words().at(0));
  const auto lacking = static_cast<std::uint64_t>(waiter.wait().wanted - waiter.wait().present());
  if (is_handshake && std::ranges::all_of(heard, [&](AgentId agent) { return word.signallers.at(agent) > lacking; }))
    return {};
  Agents agents = likely_signallers(chip, waiter, false);
  // One that waits at the same line leads another group.
  std::erase_if(agents, [&](AgentId agent) {
    const Processor& other = *chip.processor(agent);
    return is_handshake && waits_at_the_line_of(other, waiter) && !is_told_of(chip.program, other, waiter);
  });
  return agents;
}

}  // namespace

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

Agents possible_signallers(const Standstill& chip, const Processor& waiter) {
  Agents agents;
  for (const std::uint32_t address : waiter.awaited_words()) {
    if (chip.host.writes(waiter.core().coord(), address)) return {waiter.world().names.host()};
    for (const auto& [agent, signals] : waiter.core().l1().signal_words().at(address).signallers) {
      if (agent != waiter.agent()) agents.push_back(agent);
    }
  }
  if (agents.empty()) return likely_signallers(chip, waiter, true);
  if (waits_for_a_count(waiter)) std::ranges::copy(silent_signallers(chip, waiter, agents), std::back_inserter(agents));
  std::ranges::sort(agents);
  agents.erase(std::unique(agents.begin(), agents.end()), agents.end());
  return agents;
}

Agents laggards(const Processor& waiter) {
  if (!waits_for_a_count(waiter)) return {};
  const SignalWord& word = waiter.core().l1().signal_words().at(waiter.awaited_words().at(0));
  std::uint64_t most = 0;
  for (const Origin sender : word.senders) most = std::max(most, word.signallers.at(sender.actor));
  Agents behind;
  std::int64_t lacking = waiter.wait().wanted - waiter.wait().present();
  for (const Origin sender : word.senders) {
    const std::uint64_t lag = most - word.signallers.at(sender.actor);
    if (lag > 0) behind.push_back(sender.actor);
    lacking -= static_cast<std::int64_t>(lag);
  }
  return lacking == 0 && std::ranges::count(behind, waiter.agent()) == 0 ? behind : Agents{};
}

}  // namespace attnsim::tensix
