#include "traces/hang/hang.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "traces/hang/diagnosis.h"
#include "traces/hang/run_history.h"
#include "traces/hang/wording.h"

namespace attnsim::trace {
namespace {

BlockedActor blocked_actor(const Waiter& waiter, const Catalog& catalog) {
  return {.id = waiter.wait.actor,
          .actor = waiter.actor,
          .site = waiter.wait.site != kNone ? catalog.site(waiter.wait.site) : Site{},
          .waits_for = describe_wait(waiter),
          .since = waiter.since,
          .idle = waiter.idle,
          .wait = waiter.kind(),
          .site_id = waiter.wait.site};
}

/// Equal for roots that are one mistake on different cores: the same cause, with the same waits at the same lines.
using Likeness = std::pair<HangCause, std::set<std::tuple<std::string, WaitKind, std::string>>>;

Likeness likeness_of(const RootCause& root, const std::vector<Waiter>& waiters,
                     const std::vector<BlockedActor>& blocked) {
  Likeness likeness(root.cause, {});
  for (const std::size_t member : root.members) {
    const BlockedActor& actor = blocked[member];
    likeness.second.emplace(actor.site.source.empty() ? actor.actor.name : actor.site.source, actor.wait,
                            waiters[member].object.name);
  }
  return likeness;
}

/// Fills `report.blocked` with the members of the roots and then the rest, and points the roots at their new places.
void list_roots_first(HangReport& report, std::vector<BlockedActor> blocked) {
  std::vector<bool> listed(blocked.size());
  for (HangRoot& root : report.roots) {
    std::set<std::string> cores = {""};
    for (std::size_t& member : root.members) {
      BlockedActor& actor = report.blocked.emplace_back(std::move(blocked[member]));
      actor.root = root.cause != HangCause::kIdle;
      if (cores.insert(actor.actor.core).second) root.cores.push_back(actor.actor.core);
      listed[member] = true;
      member = report.blocked.size() - 1;
    }
  }
  for (std::size_t i = 0; i < blocked.size(); ++i) {
    if (!listed[i]) report.blocked.push_back(std::move(blocked[i]));
  }
}

}  // namespace

std::string_view name_of(HangCause cause) {
  switch (cause) {
    case HangCause::kCircularWait: return "circular_wait";
    case HangCause::kSupplierFinished: return "supplier_finished";
    case HangCause::kRequestExceedsBuffer: return "request_exceeds_buffer";
    case HangCause::kTakenByAnotherConsumer: return "taken_by_another_consumer";
    case HangCause::kSemaphoreOvershoot: return "semaphore_overshoot";
    case HangCause::kMissingAcknowledgements: return "missing_acknowledgements";
    case HangCause::kSupplierNeverYields: return "supplier_never_yields";
    case HangCause::kDramNeverAnswers: return "dram_never_answers";
    case HangCause::kIdle: return "idle";
  }
  return "unknown";
}

bool HangReport::is_hang() const {
  return std::any_of(roots.begin(), roots.end(), [](const HangRoot& root) { return root.cause != HangCause::kIdle; });
}

HangAnalyzer::HangAnalyzer() : history_(std::make_unique<RunHistory>()) {}

HangAnalyzer::~HangAnalyzer() = default;

void HangAnalyzer::digest() const {
  history_->record({pending_.data(), pending_count_});
  pending_count_ = 0;
}

HangReport HangAnalyzer::explain(const Catalog& catalog) const {
  digest();
  const Diagnosis diagnosis = diagnose(*history_, catalog);
  std::vector<BlockedActor> blocked;
  blocked.reserve(diagnosis.waiters.size());
  for (const Waiter& waiter : diagnosis.waiters) blocked.push_back(blocked_actor(waiter, catalog));

  HangReport report{.last_progress = history_->last_progress()};
  std::map<Likeness, std::size_t> root_index;
  for (const RootCause& cause : diagnosis.roots) {
    const auto [entry, is_new] =
        root_index.emplace(likeness_of(cause, diagnosis.waiters, blocked), report.roots.size());
    if (is_new) report.roots.push_back(describe_root(cause, diagnosis.waiters, *history_, catalog));
    std::vector<std::size_t>& members = report.roots[entry->second].members;
    members.insert(members.end(), cause.members.begin(), cause.members.end());
  }
  list_roots_first(report, std::move(blocked));
  return report;
}

}  // namespace attnsim::trace
