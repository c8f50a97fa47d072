#include "models/tensix/diagnosis/blocked.h"

#include <fmt/format.h>

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/diagnosis/clues/supplier_mistakes.h"
#include "models/tensix/diagnosis/suppliers.h"

namespace attnsim::tensix {
namespace {

void emit(World& world, const trace::Event& stuck, const Agents& suppliers, Leads leads = {}) {
  world.emit(stuck);
  for (const AgentId supplier : suppliers) {
    trace::Event& event = leads[supplier];
    event.kind = trace::EventKind::kSupplier;
    event.actor = stuck.actor;
    event.other = supplier;
    world.emit(event);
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

void emit_stuck_actors(World& world, const Program& program, const std::vector<Core*>& cores, HostScript& host) {
  const Standstill chip = {program, cores, host};
  for (Core* core : cores) {
    if (!core) continue;
    for (const auto& processor : core->processors()) {
      if (processor->state() != Processor::State::kWaiting) continue;
      const Wait& wait = processor->wait();
      const Agents suppliers = suppliers_of(chip, processor->agent());
      emit(world,
           {.kind = trace::EventKind::kStuck,
            .detail = static_cast<std::uint8_t>(wait.kind),
            .actor = processor->agent(),
            .site = processor->origin().site,
            .object = wait.object,
            .amount = wait.wanted,
            .value = wait.present ? wait.present() : 0},
           suppliers, leads_on(chip, *processor, suppliers));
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

void blame_silent_targets(trace::HangReport& hang, const std::vector<std::string>& silences,
                          const std::set<AgentId>& held_up) {
  trace::HangRoot silent = {
      .cause = trace::HangCause::kDramNeverAnswers,
      .message = fmt::format("{}", fmt::join(silences, "; ")),
      .cure = "Make the target answer every request, or raise DramOptions::patience if it is only slow."};
  std::erase_if(hang.roots, [&](const trace::HangRoot& root) {
    const trace::BlockedActor& blamed = hang.blocked.at(root.members.front());
    const bool waits_on_noc = blamed.wait == trace::WaitKind::kBarrier || blamed.wait == trace::WaitKind::kResource;
    if (!waits_on_noc || !held_up.contains(blamed.id)) return false;
    silent.members.insert(silent.members.end(), root.members.begin(), root.members.end());
    for (const std::string& core : root.cores) {
      if (std::ranges::count(silent.cores, core) == 0) silent.cores.push_back(core);
    }
    return true;
  });
  if (silent.members.empty()) {
    silent.members = {hang.blocked.size()};
    hang.blocked.push_back({.actor = {trace::ActorKind::kHost, "", "host"},
                            .waits_for = "the last transfers to end",
                            .since = hang.last_progress,
                            .root = true});
  }
  hang.roots.insert(hang.roots.begin(), std::move(silent));
}

}  // namespace attnsim::tensix
