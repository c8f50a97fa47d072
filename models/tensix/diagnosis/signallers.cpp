#include "models/tensix/diagnosis/signallers.h"

#include "models/tensix/diagnosis/clues/known_cores.h"
#include "models/tensix/diagnosis/signal_calls.h"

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

/// Reasons to take a processor for a word's signaller, the best first.
enum Sign : std::uint8_t {
  kTold,
  kAsked,
  kSignallingPartner,
  kAcquainted,
  kPartner,
  kSignals,
  kSignalsElsewhere,
  kAble,
  kNoSign
};

/// The best reason to take `other` for the waiter's signaller. The weaker reasons count only if nothing has signalled
/// the word; otherwise they would just name the known senders again.
Sign best_sign(const Standstill& chip, const Processor& other, const Processor& waiter, bool is_unsignalled) {
  const bool signals = has_signal_for(chip, other, waiter);
  if (signals && is_told_of(chip.program, other, waiter)) return kTold;
  if (is_unsignalled && !waits_at_the_line_of(other, waiter)) {
    if (waits_for_a_signal_of(other, waiter)) return kAsked;
    if (are_partners(chip.program, other, waiter)) return has_signal(other) ? kSignallingPartner : kPartner;
    if (signals && has_coordinates_of(chip.program, other, waiter)) return kAcquainted;
  }
  if (has_signal(other)) return signals ? kSignals : kSignalsElsewhere;
  const bool can_write = &other.core() == &waiter.core() || !other.hart().image().calls_to(ATTNSIM_NOC_WRITE).empty();
  return can_write ? kAble : kNoSign;
}

Agents likely_signallers(const Standstill& chip, const Processor& waiter, bool is_unsignalled) {
  std::array<Agents, kNoSign + 1> by_sign;
  for (Core* core : chip.cores) {
    if (!core) continue;
    for (const auto& other : core->processors()) {
      if (other.get() != &waiter && !other->is_trisc())
        by_sign[best_sign(chip, *other, waiter, is_unsignalled)].push_back(other->agent());
    }
  }
  return likeliest(std::span(by_sign).first(kNoSign));
}

/// The agents that may yet add to the awaited count, though they never have.
Agents silent_signallers(const Standstill& chip, const Processor& waiter, const Agents& heard) {
  const bool is_handshake =
      std::ranges::all_of(heard, [&](AgentId agent) { return is_waiting(chip.processor(agent)); });
  // In a handshake each sender signals once a round, so a silent one would owe as much as the others have sent.
  const SignalWord& word = waiter.core().l1().signal_words().at(waiter.awaited_words().at(0));
  const auto lacking = static_cast<std::uint64_t>(waiter.wait().wanted - waiter.wait().present());
  if (is_handshake && std::ranges::all_of(heard, [&](AgentId agent) { return word.signallers.at(agent) > lacking; }))
    return {};
  Agents agents = likely_signallers(chip, waiter, false);
  // A processor that waits at the same line is the leader of another group, and not a sender of this one.
  std::erase_if(agents, [&](AgentId agent) {
    const Processor& other = *chip.processor(agent);
    return is_handshake && waits_at_the_line_of(other, waiter) && !is_told_of(chip.program, other, waiter);
  });
  return agents;
}

}  // namespace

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

Agents laggards(const Processor& waiter, const Agents& possible) {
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
  if (lacking != 0) {
    const std::size_t heard = behind.size();
    std::ranges::copy_if(possible, std::back_inserter(behind),
                         [&](AgentId agent) { return !word.signallers.contains(agent); });
    lacking -= static_cast<std::int64_t>((behind.size() - heard) * most);
  }
  return lacking == 0 && std::ranges::count(behind, waiter.agent()) == 0 ? behind : Agents{};
}

}  // namespace attnsim::tensix
