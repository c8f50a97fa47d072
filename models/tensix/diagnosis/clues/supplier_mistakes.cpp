#include "models/tensix/diagnosis/clues/supplier_mistakes.h"

#include "models/tensix/core/calls/buffer_calls.h"
#include "models/tensix/diagnosis/signal_calls.h"

namespace attnsim::tensix {
namespace {

/// Finds unread signals that may have missed the waiter: sent to its address on another core, or to another word.
Leads stray_signals(const std::vector<Core*>& cores, const Processor& waiter) {
  Leads strays;
  for (const std::uint32_t awaited : waiter.awaited_words()) {
    const auto& heard = waiter.core().l1().signal_words().at(awaited).signallers;
    for (Core* core : cores) {
      if (!core) continue;
      for (const auto& [address, word] : core->l1().signal_words()) {
        if (word.was_looked_at || (address == awaited) == (core == &waiter.core())) continue;
        for (const Origin sender : word.senders) {
          if (sender.actor == waiter.agent() || heard.contains(sender.actor)) continue;
          // The words are visited in no fixed order, so the lowest id is taken to make the choice repeatable.
          trace::Event& stray = strays[sender.actor];
          if (word.object < stray.object) stray = {.site = sender.site, .object = word.object};
        }
      }
    }
  }
  return strays;
}

/// Blames `keeper` for pages that it holds only if it cannot hand them on, asked for them twice, or has returned.
/// Merely holding pages is normal in a stalled pipeline.
trace::Event kept_pages(const Processor& keeper, const Processor& waiter) {
  const CircularBuffer& buffer = *waiter.wait().buffer;
  const std::uint32_t index = buffer.spec().index;
  const bool wants_data = waiter.wait().kind == trace::WaitKind::kData;
  const Grant& grant = wants_data ? buffer.last_reserve() : buffer.last_wait_of(keeper.unit());
  if (grant.origin.actor != keeper.agent() ||
      !keeper.buffers().holds_pages(index, wants_data ? End::kBack : End::kFront))
    return {};
  const bool has_step = std::ranges::any_of(waiter.core().processors(), [&](const auto& processor) {
    return processor->hart().image().may_call(wants_data ? ATTNSIM_CB_PUSH : ATTNSIM_CB_POP, index);
  });
  if (has_step && grant.times < 2 && keeper.state() != Processor::State::kFinished) return {};
  return {.detail = static_cast<std::uint8_t>(has_step ? trace::Lapse::kKeepsPages : trace::Lapse::kLacksStep),
          .site = grant.origin.site,
          .amount = grant.times};
}

bool is_silent(AgentId supplier, const Processor& waiter) {
  const SignalWord& word = waiter.core().l1().signal_words().at(waiter.awaited_words().at(0));
  return !word.senders.empty() && !word.signallers.contains(supplier);
}

}  // namespace

Leads leads_on(const Standstill& chip, const Processor& waiter, const Agents& suppliers) {
  Leads leads = waiter.wait().is_for_words ? stray_signals(chip.cores, waiter) : Leads();
  for (const AgentId agent : suppliers) {
    const Processor* supplier = chip.processor(agent_of(group_of(agent), feeder_of(unit_of(agent))));
    // A halted supplier is not judged by its code, which the compiler may have cut down to the endless loop.
    if (supplier == nullptr || supplier->state() == Processor::State::kHalted || leads.contains(agent)) continue;
    if (waiter.wait().buffer != nullptr) {
      leads[agent] = kept_pages(*supplier, waiter);
    } else if (waiter.wait().is_for_words && lacks_signal_for(*supplier, waiter)) {
      leads[agent].detail = static_cast<std::uint8_t>(trace::Lapse::kLacksSignal);
    } else if (waiter.wait().is_for_words && is_silent(agent, waiter)) {
      leads[agent].detail = static_cast<std::uint8_t>(trace::Lapse::kIsSilent);
    }
  }
  return leads;
}

}  // namespace attnsim::tensix
