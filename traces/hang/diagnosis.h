// Decides which waits are the roots of a hang, and why. The wording is elsewhere.
#pragma once

#include <vector>

#include "traces/hang/hang.h"
#include "traces/hang/run_history.h"

namespace attnsim::trace {

/// A stuck actor, with its suppliers sorted by what became of them.
struct Waiter {
  Event wait;
  Cycle since = 0;
  Actor actor;
  Object object;
  std::vector<std::size_t> stuck_suppliers;  ///< Indices of other waiters.
  std::vector<ActorId> finished_suppliers;
  std::vector<ActorId> running_suppliers;
  std::vector<StraySignal> stray_signals;
  Event lapse;  ///< What a supplier left out; blank if nothing is known.
  /// The pages whose push or pop still waits in the actor's engine. Its count differs from the buffer's by so many.
  std::int64_t queued_pages = 0;
  bool has_part_of_count = false;  ///< Increments have brought its word some of the way.
  bool supplies_itself = false;
  bool host_has_finished = false;  ///< One of the finished suppliers is the host.
  bool idle = false;

  WaitKind kind() const { return static_cast<WaitKind>(wait.detail); }
  Lapse lapse_kind() const { return static_cast<Lapse>(lapse.detail); }
  bool has_kept_pages() const { return waits_on_buffer() && lapse_kind() != Lapse::kUnknown; }
  bool waits_on_buffer() const { return kind() == WaitKind::kData || kind() == WaitKind::kSpace; }
  bool waits_on_word() const { return is_word_wait(kind()) || kind() == WaitKind::kPhase; }
};

struct RootCause {
  HangCause cause = HangCause::kCircularWait;
  std::vector<std::size_t> members;  ///< Indices of waiters; the first is the one to blame.
  std::vector<std::size_t> cycle;    ///< The other waiters on the shortest cycle through the blamed one.
};

struct Diagnosis {
  std::vector<Waiter> waiters;
  std::vector<RootCause> roots;  ///< Earliest first; idle ones last.
};

Diagnosis diagnose(const RunHistory& history, const Catalog& catalog);

}  // namespace attnsim::trace
