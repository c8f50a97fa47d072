#include "models/tensix/suppliers.h"

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/buffer_calls.h"

namespace attnsim::tensix {
namespace {

using Agents = std::vector<AgentId>;

constexpr Unit engine_fed_by(Unit trisc) { return static_cast<Unit>(static_cast<int>(trisc) + 3); }
constexpr Unit feeder_of(Unit engine) { return static_cast<Unit>(static_cast<int>(engine) - 3); }

/// A TRISC's work comes out of its engine, if that has any queued.
AgentId source_of_work(const Core& core, Unit unit) {
  if (unit < Unit::kTrisc0) return agent_of(core.index(), unit);
  const Unit trisc = unit >= Unit::kUnpack ? feeder_of(unit) : unit;
  return agent_of(core.index(), core.coprocessor()->engine_of(trisc).next() != nullptr ? engine_fed_by(trisc) : trisc);
}

Agents likeliest(std::span<const Agents> by_likelihood) {
  const auto first = std::ranges::find_if(by_likelihood, [](const Agents& agents) { return !agents.empty(); });
  return first == by_likelihood.end() ? Agents{} : *first;
}

bool has_served(const CircularBuffer& buffer, Unit unit, bool with_data) {
  return with_data ? buffer.was_pushed_by(unit) : buffer.was_popped_by(unit);
}

const Processor* processor_on(const Core& core, Unit unit) {
  const auto found = std::ranges::find(core.processors(), unit, &Processor::unit);
  return found == core.processors().end() ? nullptr : found->get();
}

/// Whether another core with the waiter's code is served by a processor that has no kernel on the waiter's core.
bool lacks_usual_supplier(const std::vector<std::unique_ptr<Core>>& cores, const Processor& waiter) {
  return std::ranges::any_of(cores, [&](const std::unique_ptr<Core>& core) {
    const Processor* twin = core ? processor_on(*core, waiter.unit()) : nullptr;
    if (twin == nullptr || &twin->hart().image() != &waiter.hart().image()) return false;
    const CircularBuffer* buffer = core->buffer(waiter.wait().buffer->spec().index);
    return buffer != nullptr && std::ranges::any_of(core->processors(), [&](const auto& other) {
             return has_served(*buffer, other->unit(), waiter.wait().kind == trace::WaitKind::kData) &&
                    processor_on(waiter.core(), other->unit()) == nullptr;
           });
  });
}

/// Those that have served the buffer so far; failing that, those that took its pages and kept them; those whose code
/// names it, or else could serve it; and those that were stopped, whose code may have been cut down to its endless
/// loop.
Agents buffer_suppliers(const std::vector<std::unique_ptr<Core>>& cores, const Processor& waiter) {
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

/// Whether the core's run-time arguments hold the node as a pair of coordinates, apart or packed.
bool is_told_of(const Program& program, const Processor& processor, Node node) {
  for (const KernelSpec& kernel : program.kernels) {
    const std::size_t position = std::ranges::find(kernel.cores, processor.core().coord()) - kernel.cores.begin();
    if (kernel.first_unit != processor.unit() || position >= kernel.arguments.size()) continue;
    const std::vector<std::uint32_t>& words = kernel.arguments[position];
    const auto is_pair = [&](std::uint32_t x, std::uint32_t y) { return Node{x, y} == node; };
    return std::ranges::adjacent_find(words, is_pair) != words.end();
  }
  return false;
}

/// The processors of other cores that could signal this one. Those whose arguments name it, if any do.
Agents remote_signallers(const Program& program, const std::vector<std::unique_ptr<Core>>& cores,
                         const Processor& waiter) {
  constexpr std::array kSignals = {ATTNSIM_NOC_ATOMIC, ATTNSIM_NOC_INLINE, ATTNSIM_NOC_MULTICAST};
  const Node node = waiter.world().spec.node_of(waiter.core().coord());
  std::array<Agents, 3> by_likelihood;
  for (const auto& core : cores) {
    if (!core) continue;
    for (const auto& other : core->processors()) {
      const Image& image = other->hart().image();
      if (other.get() == &waiter || other->is_trisc()) continue;
      const bool signals = std::ranges::any_of(kSignals, [&](auto service) { return image.may_call(service); });
      if (signals && is_told_of(program, *other, node)) by_likelihood[0].push_back(other->agent());
      if (signals) by_likelihood[1].push_back(other->agent());
      if (core.get() == &waiter.core() || image.may_call(ATTNSIM_NOC_WRITE)) by_likelihood[2].push_back(other->agent());
    }
  }
  return likeliest(by_likelihood);
}

/// The senders that have signalled less often than the others, if that accounts for all that the count lacks.
Agents laggards(const SignalWord& word, const Processor& waiter) {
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

const Processor& processor_of(const std::vector<std::unique_ptr<Core>>& cores, AgentId agent) {
  return *processor_on(*cores.at(group_of(agent)), unit_of(agent));
}

/// Those that may yet add to a count, though they never have.
Agents silent_signallers(const Program& program, const std::vector<std::unique_ptr<Core>>& cores,
                         const Processor& waiter, const Agents& heard) {
  const auto is_waiting = [&](AgentId agent) {
    return agent != waiter.world().names.host() && processor_of(cores, agent).state() == Processor::State::kWaiting;
  };
  const Node node = waiter.world().spec.node_of(waiter.core().coord());
  const bool is_handshake = std::ranges::all_of(heard, is_waiting);
  Agents agents = remote_signallers(program, cores, waiter);
  // In a handshake, one that waits at the same line leads another group.
  std::erase_if(agents, [&](AgentId agent) {
    const Processor& other = processor_of(cores, agent);
    return is_handshake && is_waiting(agent) && other.origin().site == waiter.origin().site &&
           !is_told_of(program, other, node);
  });
  return agents;
}

/// It waits, and not for a word that `waiter` signals.
bool is_stuck_elsewhere(const Processor& other, const Processor& waiter) {
  if (other.state() != Processor::State::kWaiting) return false;
  if (!other.wait().is_for_words) return true;
  return std::ranges::none_of(other.awaited_words(), [&](std::uint32_t address) {
    return other.core().l1().signal_words().at(address).signallers.contains(waiter.agent());
  });
}

Agents word_suppliers(const Program& program, const std::vector<std::unique_ptr<Core>>& cores, const Host& host,
                      const Processor& waiter) {
  const AgentId host_agent = waiter.world().names.host();
  const bool counts = waiter.wait().kind != trace::WaitKind::kWordChanges && waiter.wait().wanted > 1;
  Agents agents;
  Agents behind;
  for (const std::uint32_t address : waiter.awaited_words()) {
    if (host.writes(waiter.core().coord(), address)) return {host_agent};
    const SignalWord& word = waiter.core().l1().signal_words().at(address);
    if (counts) behind = laggards(word, waiter);
    for (const auto& [agent, signals] : word.signallers) {
      if (agent != waiter.agent()) agents.push_back(agent);
    }
  }
  if (agents.empty()) return remote_signallers(program, cores, waiter);
  if (counts) std::ranges::copy(silent_signallers(program, cores, waiter, agents), std::back_inserter(agents));
  // Shares may be uneven, so one that lags is blamed only if no other has a reason to be late.
  const auto has_reason = [&](AgentId agent) {
    return agent != host_agent && std::ranges::count(behind, agent) == 0 &&
           is_stuck_elsewhere(processor_of(cores, agent), waiter);
  };
  if (!behind.empty() && std::ranges::none_of(agents, has_reason)) return behind;
  std::ranges::sort(agents);
  agents.erase(std::unique(agents.begin(), agents.end()), agents.end());
  return agents;
}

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

void emit_stuck_engines(World& world, const Core& core) {
  for (const Engine& engine : core.coprocessor()->engines()) {
    if (engine.next() == nullptr) continue;
    const auto [what, supplier] = Coprocessor::describe_wait(engine.next()->timing.needs);
    emit(world,
         {.kind = trace::EventKind::kStuck,
          .detail = static_cast<std::uint8_t>(trace::WaitKind::kResource),
          .actor = engine.clock().owner(),
          .site = engine.next()->site,
          .object = world.names.add({trace::ObjectKind::kResource, core.coord().name(), what})},
         {source_of_work(core, supplier)});
  }
}

}  // namespace

void emit_stuck_actors(World& world, const Program& program, const std::vector<std::unique_ptr<Core>>& cores,
                       Host& host) {
  for (const auto& core : cores) {
    if (!core) continue;
    for (const auto& processor : core->processors()) {
      if (processor->state() != Processor::State::kWaiting) continue;
      const Wait& wait = processor->wait();
      Agents suppliers;
      if (wait.buffer != nullptr) suppliers = buffer_suppliers(cores, *processor);
      if (wait.is_for_words) suppliers = word_suppliers(program, cores, host, *processor);
      if (wait.unit) suppliers = {agent_of(core->index(), *wait.unit)};
      emit(world,
           {.kind = trace::EventKind::kStuck,
            .detail = static_cast<std::uint8_t>(wait.kind),
            .actor = processor->agent(),
            .site = processor->origin().site,
            .object = wait.object,
            .amount = wait.wanted,
            .value = wait.present ? wait.present() : 0},
           suppliers, wait.is_for_words ? stray_signals(cores, *processor) : StraySignals());
    }
    if (core->coprocessor() != nullptr) emit_stuck_engines(world, *core);
  }
  if (host.waiting_at() == nullptr) return;
  Agents suppliers;
  if (const auto& core = cores[world.spec.index_of(host.waiting_at()->core)]) {
    for (const auto& processor : core->processors()) suppliers.push_back(processor->agent());
  }
  emit(world, host.describe_wait(trace::EventKind::kStuck), suppliers);
}

}  // namespace attnsim::tensix
