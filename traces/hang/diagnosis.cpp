#include "traces/hang/diagnosis.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "traces/hang/wait_graph.h"

namespace attnsim::trace {
namespace {

using Indices = std::vector<std::size_t>;

/// The suppliers' lapse that explains the wait, or a blank event. For a wait on a word, every supplier must have one.
Event telling_lapse(const StuckActor& stuck, bool waits_on_buffer) {
  if (stuck.lapses.empty() || (!waits_on_buffer && stuck.lapses.size() != stuck.suppliers.size())) return {};
  const Event lapse = std::ranges::max(stuck.lapses, {}, &Event::detail);
  const auto kind = static_cast<Lapse>(lapse.detail);
  return (kind == Lapse::kKeepsPages || kind == Lapse::kLacksStep) == waits_on_buffer ? lapse : Event{};
}

Waiter make_waiter(const StuckActor& stuck, const RunHistory& history, const Catalog& catalog) {
  Waiter waiter{.wait = stuck.wait, .since = stuck.since, .actor = catalog.actor(stuck.wait.actor)};
  waiter.object = stuck.wait.object != kNone ? catalog.object(stuck.wait.object)
                                             : Object{.kind = ObjectKind::kResource, .name = "an unnamed object"};
  std::vector<ActorId> suppliers = stuck.suppliers;
  std::sort(suppliers.begin(), suppliers.end());
  suppliers.erase(std::unique(suppliers.begin(), suppliers.end()), suppliers.end());
  waiter.stray_signals = stuck.stray_signals;
  waiter.lapse = telling_lapse(stuck, waiter.waits_on_buffer());
  if (waiter.waits_on_buffer() && waiter.actor.name.starts_with("trisc")) {
    const std::vector<Event> operations = history.object(waiter.wait.object).last_operations();
    const std::int64_t filled = operations.empty() ? 0 : operations.back().value;
    const std::int64_t there = waiter.kind() == WaitKind::kData ? filled : difference(waiter.object.capacity, filled);
    waiter.queued_pages = std::max<std::int64_t>(difference(there, waiter.wait.value), 0);
  }
  waiter.has_part_of_count = is_word_wait(waiter.kind()) && waiter.wait.value > 0 &&
                             waiter.wait.value < waiter.wait.amount &&
                             history.object(waiter.wait.object).counted_up_from(waiter.wait.value - 1);
  for (const ActorId id : suppliers) {
    const ActorHistory& supplier = history.actor(id);
    if (id == stuck.wait.actor) {
      waiter.supplies_itself = true;
    } else if (supplier.stuck_index) {
      waiter.stuck_suppliers.push_back(*supplier.stuck_index);
    } else if (supplier.finished) {
      waiter.finished_suppliers.push_back(id);
      waiter.host_has_finished |= waiter.waits_on_word() && catalog.actor(id).kind == ActorKind::kHost;
    } else if (id != kNone) {
      waiter.running_suppliers.push_back(id);
    }
  }
  return waiter;
}

/// The cause of a wait that no supplier, whatever it does next, is to blame for.
std::optional<HangCause> own_cause(const Waiter& waiter, const RunHistory& history) {
  const Event& wait = waiter.wait;
  if (waiter.waits_on_buffer() && waiter.object.capacity > 0 && wait.amount > waiter.object.capacity) {
    return HangCause::kRequestExceedsBuffer;
  }
  if (waiter.kind() == WaitKind::kWordEquals && wait.value > wait.amount &&
      history.object(wait.object).counted_up_from(wait.amount)) {
    return HangCause::kSemaphoreOvershoot;
  }
  if (waiter.kind() == WaitKind::kBarrier || waiter.kind() == WaitKind::kBytes)
    return HangCause::kMissingAcknowledgements;
  if (waiter.host_has_finished) return HangCause::kIdle;
  return std::nullopt;
}

/// Whether another consumer may have taken the awaited pages. Not for an engine: its pops carry its processor's id, so
/// each would look like a rival's.
bool may_be_robbed(const Waiter& waiter) {
  return waiter.kind() == WaitKind::kData && waiter.actor.kind != ActorKind::kEngine;
}

/// The cause of a wait none of whose suppliers is stuck.
HangCause lone_cause(const Waiter& waiter, const RunHistory& history) {
  if (!waiter.running_suppliers.empty()) return HangCause::kSupplierNeverYields;
  if (may_be_robbed(waiter) && history.object(waiter.wait.object).last_pop_not_by(waiter.wait.actor).actor != kNone) {
    return HangCause::kTakenByAnotherConsumer;
  }
  if (waiter.supplies_itself && waiter.finished_suppliers.empty()) return HangCause::kCircularWait;
  return HangCause::kSupplierFinished;
}

/// Ranks the waiters of a cycle; the lowest is likeliest to be at fault. A request that is partly met points to counts
/// that disagree, whereas a full or empty buffer is what any stalled pipeline looks like.
auto innocence(const Waiter& waiter) {
  const bool partly_met = (waiter.waits_on_buffer() && waiter.wait.value > 0) || waiter.has_part_of_count;
  return std::tuple(waiter.actor.kind != ActorKind::kHost, waiter.actor.kind == ActorKind::kEngine,
                    waiter.kind() == WaitKind::kResource, waiter.lapse_kind() != Lapse::kLacksStep,
                    -std::ssize(waiter.stray_signals), waiter.lapse_kind() != Lapse::kLacksSignal, !partly_met,
                    !waiter.waits_on_word(), waiter.since);
}

/// The cause of a cycle of waits. Where it only follows from one member's fault, that member alone is the root.
RootCause cycle_cause(Indices members, const std::vector<Waiter>& waiters, const RunHistory& history) {
  std::stable_sort(members.begin(), members.end(),
                   [&](std::size_t a, std::size_t b) { return innocence(waiters[a]) < innocence(waiters[b]); });
  const auto first_that = [&](auto holds) -> std::optional<std::size_t> {
    const auto found = std::find_if(members.begin(), members.end(), [&](std::size_t i) { return holds(waiters[i]); });
    return found != members.end() ? std::optional(*found) : std::nullopt;
  };

  if (const auto starved = first_that([](const Waiter& w) { return !w.running_suppliers.empty(); })) {
    return {HangCause::kSupplierNeverYields, {*starved}};
  }
  // Consumers may take turns at a buffer, so within a cycle only the very last pop counts as theft.
  const auto robbed = first_that([&](const Waiter& w) {
    const ActorId popper = history.object(w.wait.object).last_pop().actor;
    return may_be_robbed(w) && popper != kNone && popper != w.wait.actor;
  });
  if (robbed) return {HangCause::kTakenByAnotherConsumer, {*robbed}};
  if (waiters[members.front()].actor.kind == ActorKind::kHost) return {HangCause::kCircularWait, {members.front()}};

  const auto deserted = first_that([](const Waiter& w) { return w.waits_on_word() && !w.finished_suppliers.empty(); });
  if (deserted && first_that([](const Waiter& w) { return w.waits_on_word() && w.finished_suppliers.empty(); })) {
    return {HangCause::kSupplierFinished, {*deserted}};
  }
  return {HangCause::kCircularWait, members};
}

/// Marks the waiters that lead to idle roots only. A host among them expects an answer, so it becomes a root.
void mark_idle(Diagnosis& diagnosis, const WaitGraph& graph) {
  Indices at_fault;
  for (const RootCause& root : diagnosis.roots) {
    if (root.cause != HangCause::kIdle) at_fault.push_back(root.members.front());
  }
  const std::vector<bool> hung = graph.leads_to(at_fault);
  for (std::size_t i = 0; i < hung.size(); ++i) {
    Waiter& waiter = diagnosis.waiters[i];
    if (hung[i]) continue;
    if (waiter.actor.kind == ActorKind::kHost && !waiter.host_has_finished) {
      diagnosis.roots.push_back({HangCause::kSupplierFinished, {i}});
    } else {
      waiter.idle = true;
    }
  }
}

}  // namespace

Diagnosis diagnose(const RunHistory& history, const Catalog& catalog) {
  Diagnosis diagnosis;
  std::vector<Waiter>& waiters = diagnosis.waiters;
  std::vector<Indices> edges;
  for (const StuckActor& stuck : history.stuck()) {
    const Waiter& waiter = waiters.emplace_back(make_waiter(stuck, history, catalog));
    edges.push_back(own_cause(waiter, history) ? Indices{} : waiter.stuck_suppliers);
  }

  const WaitGraph graph(edges);
  for (const Indices& sink : graph.sinks()) {
    if (sink.size() == 1) {
      const Waiter& waiter = waiters[sink.front()];
      diagnosis.roots.push_back({own_cause(waiter, history).value_or(lone_cause(waiter, history)), sink});
      continue;
    }
    RootCause& root = diagnosis.roots.emplace_back(cycle_cause(sink, waiters, history));
    const Indices cycle = graph.shortest_cycle(root.members.front());
    root.cycle.assign(std::next(cycle.begin()), cycle.end());
  }
  mark_idle(diagnosis, graph);

  const auto order = [&](const RootCause& root) {
    return std::tuple(root.cause == HangCause::kIdle, waiters[root.members.front()].since, root.members.front());
  };
  std::sort(diagnosis.roots.begin(), diagnosis.roots.end(),
            [&](const RootCause& a, const RootCause& b) { return order(a) < order(b); });
  return diagnosis;
}

}  // namespace attnsim::trace
