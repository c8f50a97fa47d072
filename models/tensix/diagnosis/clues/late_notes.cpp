#include "models/tensix/diagnosis/clues/late_notes.h"

#include <fmt/core.h>

#include "base/text/text.h"

namespace attnsim::tensix {
namespace {

/// Whether a core's data movers have all finished. Until then, one of them may still wait for a signal.
bool movers_have_finished(const Core& core) {
  return std::ranges::all_of(core.processors(), [](const auto& processor) {
    return processor->is_trisc() || processor->state() == Processor::State::kFinished;
  });
}

}  // namespace

void note_unheeded_signals(World& world, const Standstill& chip) {
  const auto is_about_order = [](const trace::Finding& finding) {
    return finding.severity == trace::Severity::kError &&
           (finding.kind == FindingKind::kRace || finding.kind == FindingKind::kDeadlock);
  };
  if (std::ranges::none_of(world.findings.sorted(), is_about_order)) return;
  for (Core* core : chip.cores) {
    if (!core || !movers_have_finished(*core)) continue;
    const std::map words(core->l1().signal_words().begin(), core->l1().signal_words().end());
    for (const auto& entry : words) {
      const SignalWord& word = entry.second;
      if (word.was_looked_at || word.senders.empty() || !is_among_semaphores(entry.first) ||
          chip.host.awaits(core->coord(), entry.first))
        continue;
      world.advise(FindingKind::kRace, word.senders.front(), [&] {
        return Diagnosis{.message = fmt::format("this signals {} of core {}, where nothing ever waits for it",
                                                world.names.object(word.object).name, core->coord().name()),
                         .cure = "look for a missing wait there"};
      });
    }
  }
}

void add_stale_wait(const World& world, const Standstill& chip, AgentId blamed, trace::HangRoot& root) {
  const Processor* waiter = chip.processor(blamed);
  if (root.cause != trace::HangCause::kSemaphoreOvershoot || waiter == nullptr) return;
  for (const Origin sender : waiter->core().l1().signal_words().at(waiter->awaited_words().at(0)).senders) {
    const auto stale = world.suspects.stale_waits.find(sender.actor);
    if (stale == world.suspects.stale_waits.end()) continue;
    const std::string word = world.names.object(stale->second.word).name;
    const trace::Site site = world.names.site(stale->second.site);
    root.message += fmt::format(". The wait of {} at {} is let through by the previous round's value of {}",
                                world.names.describe(sender.actor), site.source, word);
    root.cure =
        fmt::format("Reset {} in each round, if that wait is meant to hold the signals back. {}", word, root.cure);
    root.related.push_back(site);
    return;
  }
}

void note_unclaimed_pages(World& world, const Standstill& chip) {
  for (Core* core : chip.cores) {
    for (std::uint32_t index = 0; core && index < ATTNSIM_MAX_CBS; ++index) {
      const CircularBuffer* buffer = core->buffer(index);
      if (buffer == nullptr || buffer->unclaimed_pages() == 0 || core->l1().draining) continue;
      world.suspects.note(Oddity::kUnclaimedPages, buffer->last_push(), world.now(), [&] {
        return fmt::format("this leaves {} in {}",
                           counted(static_cast<std::int64_t>(buffer->unclaimed_pages()), "page"), buffer->describe());
      });
    }
  }
}

}  // namespace attnsim::tensix
