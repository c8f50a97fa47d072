#include "models/tensix/stuck.h"

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/suppliers.h"

namespace attnsim::tensix {
namespace {

/// By sender: signals that nothing has looked at, to the awaited address of another core or to another word of this.
using StraySignals = std::map<AgentId, trace::Event>;

StraySignals stray_signals(const std::vector<std::unique_ptr<Core>>& cores, const Processor& waiter) {
  StraySignals strays;
  for (const std::uint32_t awaited : waiter.awaited_words()) {
    const auto& heard = waiter.core().l1().signal_words().at(awaited).signallers;
    for (const auto& core : cores) {
      if (!core) continue;
      for (const auto& [address, word] : core->l1().signal_words()) {
        if (word.was_looked_at || (address == awaited) == (core.get() == &waiter.core())) continue;
        for (const Origin sender : word.senders) {
          if (sender.actor == waiter.agent() || heard.contains(sender.actor)) continue;
          // The words come in no fixed order.
          trace::Event& stray = strays[sender.actor];
          if (word.object < stray.object) stray = {.site = sender.site, .object = word.object};
        }
      }
    }
  }
  return strays;
}

void emit(World& world, const trace::Event& stuck, const Agents& suppliers, StraySignals strays = {}) {
  world.emit(stuck);
  for (const AgentId supplier : suppliers) {
    const trace::Event& stray = strays[supplier];
    world.emit({.kind = trace::EventKind::kSupplier,
                .actor = stuck.actor,
                .site = stray.site,
                .object = stray.object,
                .other = supplier});
  }
}

void emit_stuck_engines(World& world, const Standstill& chip, const Core& core) {
  for (const Engine& engine : core.coprocessor()->engines()) {
    if (engine.next() == nullptr) continue;
    const std::string what = Coprocessor::describe_wait(engine.next()->timing.needs).first;
    emit(world,
         {.kind = trace::EventKind::kStuck,
          .detail = static_cast<std::uint8_t>(trace::WaitKind::kResource),
          .actor = engine.clock().owner(),
          .site = engine.next()->site,
          .object = world.names.add({trace::ObjectKind::kResource, core.coord().name(), what})},
         suppliers_of(chip, engine.clock().owner()));
  }
}

}  // namespace

void emit_stuck_actors(World& world, const Program& program, const std::vector<std::unique_ptr<Core>>& cores,
                       Host& host) {
  const Standstill chip = {program, cores, host};
  for (const auto& core : cores) {
    if (!core) continue;
    for (const auto& processor : core->processors()) {
      if (processor->state() != Processor::State::kWaiting) continue;
      const Wait& wait = processor->wait();
      emit(world,
           {.kind = trace::EventKind::kStuck,
            .detail = static_cast<std::uint8_t>(wait.kind),
            .actor = processor->agent(),
            .site = processor->origin().site,
            .object = wait.object,
            .amount = wait.wanted,
            .value = wait.present ? wait.present() : 0},
           suppliers_of(chip, processor->agent()),
           wait.is_for_words ? stray_signals(cores, *processor) : StraySignals());
    }
    if (core->coprocessor() != nullptr) emit_stuck_engines(world, chip, *core);
  }
  if (host.waiting_at() == nullptr) return;
  Agents suppliers;
  if (const auto& core = cores[world.spec.index_of(host.waiting_at()->core)]) {
    for (const auto& processor : core->processors()) suppliers.push_back(processor->agent());
  }
  emit(world, host.describe_wait(trace::EventKind::kStuck), suppliers);
}

}  // namespace attnsim::tensix
