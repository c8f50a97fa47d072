#include "traces/hang/run_history.h"

#include <algorithm>

namespace attnsim::trace {

void ObjectHistory::record(const Event& event) {
  recent_[operations_++ % recent_.size()] = event;
  if (event.kind == EventKind::kPop) {
    if (last_pop_.actor != event.actor) last_rival_pop_ = last_pop_;
    last_pop_ = {event.actor, event.site};
    pages_popped_ += event.amount;
    return;
  }
  if (event.kind == EventKind::kSignal) has_several_signallers_ = was_signalled_by_other_than(event.actor);
  last_supply_ = {event.actor, event.site};
  if (event.kind == EventKind::kPush) {
    pages_pushed_ += event.amount;
  } else if (static_cast<SignalKind>(event.detail) != SignalKind::kAdd) {
    // A write of the old value plus one counts as an increment, unless it merely sets a flag from 0 to 1.
    const std::int64_t before = recent_[(operations_ - 2) % recent_.size()].value;
    const bool counts = before > 0 && difference(event.value, before) == 1;
    count_start_ = counts ? std::optional(count_start_.value_or(before)) : std::nullopt;
    was_ever_set_ = true;
  } else if (!count_start_) {
    count_start_ = difference(event.value, event.amount);
  }
}

std::vector<Event> ObjectHistory::last_operations() const {
  std::vector<Event> operations;
  for (auto i = operations_ - std::min<std::uint64_t>(operations_, recent_.size()); i < operations_; ++i) {
    operations.push_back(recent_[i % recent_.size()]);
  }
  return operations;
}

[[gnu::flatten]] void RunHistory::record(std::span<const Event> events) {
  for (const Event& event : events) __builtin_prefetch(objects_.find_quickly(event.object));
  for (const Event& event : events) record(event);
}

void RunHistory::record(const Event& event) {
  switch (event.kind) {
    case EventKind::kPush:
    case EventKind::kPop:
    case EventKind::kSignal:
      last_progress_ = event.cycle;
      if (auto* object = objects_.entry_for(event.object)) object->record(event);
      return;
    case EventKind::kTransferBegin:
      last_progress_ = event.cycle;
      if (static_cast<TransferKind>(event.detail) != TransferKind::kMulticast) return;
      break;
    case EventKind::kStart:
    case EventKind::kFinish:
    case EventKind::kWaitBegin: last_progress_ = event.cycle; break;
    case EventKind::kStuck:
    case EventKind::kSupplier: break;
    case EventKind::kFinding: return;
    default: last_progress_ = event.cycle; return;
  }
  if (auto* actor = actors_.entry_for(event.actor)) record_for_actor(event, *actor);
}

void RunHistory::record_for_actor(const Event& event, ActorHistory& actor) {
  switch (event.kind) {
    case EventKind::kStart: actor = {.stuck_index = actor.stuck_index}; break;
    case EventKind::kFinish:
      actor.finished = true;
      actor.finish_cycle = event.cycle;
      actor.finish_site = event.site;
      break;
    case EventKind::kWaitBegin: actor.waiting_since = event.cycle; break;
    case EventKind::kTransferBegin: actor.last_multicast = event.site; break;
    case EventKind::kStuck:
      // A poll of several words is stuck on each: the first names the wait, and all give suppliers.
      if (actor.stuck_index || stuck_.size() == kMaxStuck) break;
      actor.stuck_index = stuck_.size();
      stuck_.push_back({.wait = event, .since = actor.waiting_since.value_or(event.cycle)});
      break;
    case EventKind::kSupplier:
      if (!actor.stuck_index || supplier_count_ == kMaxSuppliers) break;
      ++supplier_count_;
      stuck_[*actor.stuck_index].suppliers.emplace_back(event.other);
      if (event.detail != 0) stuck_[*actor.stuck_index].lapses.push_back(event);
      if (event.object != kNone && event.other != kNone)
        stuck_[*actor.stuck_index].stray_signals.push_back({event.other, event.site, event.object});
      break;
    default: break;
  }
}

const ActorHistory& RunHistory::actor(ActorId id) const { return actors_.entry_or_blank(id); }

const ObjectHistory& RunHistory::object(ObjectId id) const { return objects_.entry_or_blank(id); }

}  // namespace attnsim::trace
