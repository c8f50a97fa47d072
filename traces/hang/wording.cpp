#include "traces/hang/wording.h"

#include <fmt/core.h>

#include <algorithm>

#include "traces/events/text.h"

namespace attnsim::trace {
namespace {

constexpr std::size_t kMaxLinksShown = 3;

std::string as_clause(std::string sentence) {
  sentence.front() = static_cast<char>(std::tolower(sentence.front()));
  return sentence;
}

class RootWriter {
 public:
  RootWriter(const RootCause& cause, const std::vector<Waiter>& waiters, const RunHistory& history,
             const Catalog& catalog)
      : cause_(cause),
        waiters_(waiters),
        history_(history),
        catalog_(catalog),
        blamed_(waiters[cause.members.front()]),
        object_(history.object(blamed_.wait.object)) {}

  HangRoot write() {
    root_.cause = cause_.cause;
    root_.message = fmt::format("{} waits for {}", describe(blamed_.actor), describe_wait(blamed_));
    switch (cause_.cause) {
      case HangCause::kCircularWait: circular_wait(); break;
      case HangCause::kSupplierFinished: supplier_finished(); break;
      case HangCause::kRequestExceedsBuffer: request_exceeds_buffer(); break;
      case HangCause::kTakenByAnotherConsumer: taken_by_another_consumer(); break;
      case HangCause::kSemaphoreOvershoot: semaphore_overshoot(); break;
      case HangCause::kMissingAcknowledgements: missing_acknowledgements(); break;
      case HangCause::kSupplierNeverYields: supplier_never_yields(); break;
      case HangCause::kDramNeverAnswers: break;
      case HangCause::kIdle: root_.message += ", and the host has no more work for it"; break;
    }
    if (cause_.cause == HangCause::kCircularWait || cause_.cause == HangCause::kSupplierFinished) {
      kept_pages();
      stray_signal();
      zero_from_another_core();
    }
    for (const Event& event : object_.last_operations()) root_.last_operations.push_back(operation(event));
    return root_;
  }

 private:
  void circular_wait() {
    if (cause_.cycle.empty()) {
      root_.message += ", which only it could supply";
      root_.cure = "Supply it before waiting for it, or leave that to another processor.";
      relate_last_supply();
      return;
    }
    if (blamed_.lapse_kind() == Lapse::kLacksStep) return;
    const std::size_t shown = std::min(cause_.cycle.size(), kMaxLinksShown);
    for (std::size_t i = 0; i < shown; ++i) {
      const Waiter& link = waiters_[cause_.cycle[i]];
      root_.message +=
          fmt::format(" from {}, which waits{} for {}", describe(link.actor), at(link.wait.site), describe_wait(link));
      relate(link.wait.site);
    }
    if (shown < cause_.cycle.size())
      root_.message += fmt::format(", and so on through {} more,", cause_.cycle.size() - shown);
    root_.message += fmt::format(" from {}", describe(blamed_.actor));
    if (!blamed_.finished_suppliers.empty()) {
      root_.message += fmt::format("; {} could have supplied it too, but finished", names(blamed_.finished_suppliers));
    }
    cure_circle();
  }

  void cure_circle() {
    const Waiter& supplier = waiters_[cause_.cycle.front()];
    if (blamed_.actor.kind == ActorKind::kHost) {
      root_.cure =
          "The kernel idles until the host writes again: have it answer first, or have the host wait for less.";
    } else if (blamed_.lapse_kind() == Lapse::kLacksSignal) {
      root_.message += fmt::format(". The code of {} has no call that signals", describe(supplier.actor));
      root_.cure = "Look for a missing signal there, or check which word this line waits on.";
    } else if (blamed_.waits_on_buffer()) {
      root_.cure =
          "Produce and consume in the same order and counts on both sides, or enlarge the buffer that is full.";
    } else if (blamed_.has_part_of_count) {
      root_.cure =
          "Compare the count with the number of cores that signal it; or have one of them signal before it waits.";
      if (blamed_.lapse_kind() == Lapse::kIsSilent && was_never_signalled(supplier)) {
        root_.message +=
            fmt::format(". Nothing has ever signalled {} of core {}", describe(supplier.object), supplier.object.core);
        root_.cure = fmt::format("Check that core {} is sent its signal. If it is, {}", supplier.object.core,
                                 as_clause(root_.cure));
      }
      relate_last_supply();
    } else if (was_never_signalled(blamed_)) {
      root_.message += fmt::format(". Nothing has ever signalled {} of core {}, so its supplier is inferred",
                                   describe(blamed_.object), blamed_.object.core);
      root_.cure = "Have one of them signal or release before it waits, or look for a missing signal.";
    } else {
      root_.cure = "Have one of them signal or release before it waits.";
    }
  }

  bool was_never_signalled(const Waiter& waiter) const {
    // Writes to a word are events only from the first wait on it.
    return is_word_wait(waiter.kind()) && waiter.wait.value == 0 &&
           !history_.object(waiter.wait.object).was_signalled_by_other_than(waiter.wait.actor);
  }

  /// Describes the pages that a supplier keeps, for the first wait in the cycle that lacks such pages.
  void kept_pages() {
    const auto link = std::ranges::find_if(cause_.cycle, [&](std::size_t i) { return waiters_[i].has_kept_pages(); });
    if (!blamed_.has_kept_pages() && link == cause_.cycle.end()) return;
    const Waiter& waiter = blamed_.has_kept_pages() ? blamed_ : waiters_[*link];
    const bool is_certain = waiter.lapse_kind() == Lapse::kLacksStep;
    const bool wants_data = waiter.kind() == WaitKind::kData;
    const std::string_view step = wants_data ? "push" : "pop";
    const std::string where = at(waiter.lapse.site);
    root_.message += fmt::format(
        ". Pages of {} were {}{}{}, and {}", describe(waiter.object), wants_data ? "reserved" : "waited for",
        waiter.lapse.amount > 1 ? " " + counted(waiter.lapse.amount, "time") : "", where,
        is_certain ? fmt::format("no code on that core has a {} for them", step) : fmt::format("no {} followed", step));
    const std::string look =
        fmt::format("Look for a missing {} after the {}{}.", step, wants_data ? "reserve" : "wait", where);
    if (is_certain) {
      root_.cure = look + (wants_data ? "" : " If the pages are meant to stay, push them only once.");
    } else if (cause_.cycle.empty()) {
      root_.cure = look + " Or compare the two loop counts.";
    } else {
      root_.cure += " Or " + as_clause(look);
    }
    relate(waiter.lapse.site);
  }

  void stray_signal() {
    if (blamed_.stray_signals.empty()) return;
    const StraySignal& signal = blamed_.stray_signals.front();
    const Object word = catalog_.object(signal.word);
    root_.message += fmt::format(". A signal of {}{} went to {} of core {}, where nothing waits", name(signal.sender),
                                 at(signal.site), describe(word), word.core);
    root_.cure = fmt::format("Check which {} that signal is sent to. If it is right, {}",
                             word.core == blamed_.object.core ? "address" : "core", as_clause(root_.cure));
    relate(signal.site);
  }

  void zero_from_another_core() {
    const ObjectHistory::Touch last = object_.last_supply();
    const bool was_sent_zero = is_word_wait(blamed_.kind()) && blamed_.wait.value == 0 && last.actor != kNone &&
                               object_.last_operations().back().amount == 0;
    if (!was_sent_zero || blamed_.object.core.empty()) return;
    const std::string sender_core = catalog_.actor(last.actor).core;
    if (sender_core.empty() || sender_core == blamed_.object.core) return;
    root_.message += fmt::format(". The last value that {} sent it{} was 0", name(last.actor), at(last.site));
    root_.cure = "Set the word that is sent before sending it. If 0 is meant, " + as_clause(root_.cure);
    relate(last.site);
  }

  void supplier_finished() {
    root_.cure = matching_counts();
    relate_last_supply();
    if (!blamed_.finished_suppliers.empty()) {
      const ActorHistory& supplier = history_.actor(blamed_.finished_suppliers.front());
      const bool alone = blamed_.finished_suppliers.size() == 1;
      // An engine pushes and pops in its processor's name, even after that has returned.
      Cycle end = supplier.finish_cycle;
      for (const Event& event : object_.last_operations()) {
        if (blamed_.waits_on_buffer() && event.actor == blamed_.finished_suppliers.front())
          end = std::max(end, event.cycle);
      }
      root_.message += fmt::format(", but {} finished{}{}", names(blamed_.finished_suppliers),
                                   alone ? fmt::format(" at cycle {}", end) : "", totals());
      if (blamed_.lapse_kind() != Lapse::kLacksStep) relate(supplier.finish_site);
    } else if (blamed_.stuck_suppliers.empty()) {
      root_.message += ", but nothing in the program supplies it" + totals();
      root_.cure = "Check the index or address, and that a kernel which supplies it runs on the right core.";
    }
    if (blamed_.stuck_suppliers.empty()) return;
    const Waiter& other = waiters_[cause_.cycle.empty() ? blamed_.stuck_suppliers.front() : cause_.cycle.front()];
    root_.message += fmt::format("; {} could supply it, but {}{}", describe(other.actor),
                                 cause_.cycle.empty() ? "idles" : "waits for it in turn", at(other.wait.site));
    relate(other.wait.site);
  }

  void request_exceeds_buffer() {
    root_.message += ", more than the buffer can ever hold";
    root_.cure = fmt::format("Give {} at least {}, or ask for at most {} at a time.", describe(blamed_.object),
                             counted(blamed_.wait.amount, "page"), blamed_.object.capacity);
    relate_last_supply();
    if (!blamed_.stuck_suppliers.empty()) relate(waiters_[blamed_.stuck_suppliers.front()].wait.site);
  }

  void taken_by_another_consumer() {
    const ObjectHistory::Touch pop = object_.last_pop_not_by(blamed_.wait.actor);
    root_.message +=
        fmt::format(", but {} also pops that buffer{} and took them{}", name(pop.actor), at(pop.site), totals());
    root_.cure = "Give each consumer a buffer of its own, or let one pop only after the other has finished reading.";
    relate(pop.site);
    relate_last_supply();
  }

  void semaphore_overshoot() {
    root_.message += fmt::format(", but increments carried it past that value, the last by {}{}",
                                 name(object_.last_supply().actor), at(object_.last_supply().site));
    root_.cure = fmt::format(
        "Wait for at least {} rather than exactly {}, or hold each signal back until the one before is consumed.",
        blamed_.wait.amount, blamed_.wait.amount);
    if (!object_.was_ever_set()) {
      root_.cure = "Compare the count with the number of cores that signal it, and reset it after each round. Or " +
                   as_clause(root_.cure);
    }
    relate_last_supply();
  }

  void missing_acknowledgements() {
    const std::int64_t missing = difference(blamed_.wait.amount, blamed_.wait.value);
    if (blamed_.kind() == WaitKind::kBytes) {
      root_.message += fmt::format(", but no copy brings the other {}", missing);
      root_.cure = "Expect the sum of the sizes of the copies' targets.";
      return;
    }
    root_.message +=
        missing >= 0 ? fmt::format(", but {} will never come", counted(missing, "acknowledgement"))
                     : fmt::format(", but it has had {} too many", counted(difference(0, missing), "acknowledgement"));
    const SiteId multicast = history_.actor(blamed_.wait.actor).last_multicast;
    root_.cure = multicast != kNone
                     ? "Give the multicast the number of cores that receive it; the sender counts only with loopback."
                     : "Make the count that the barrier expects equal to what its transfers deliver.";
    relate(multicast);
    relate_last_supply();
  }

  void supplier_never_yields() {
    root_.message +=
        fmt::format(", but {} neither finished nor came to a wait{}", names(blamed_.running_suppliers), totals());
    root_.cure = "Find out why the supplier stopped or loops for ever; this wait only follows from that.";
    relate_last_supply();
  }

  std::string matching_counts() const {
    switch (blamed_.kind()) {
      case WaitKind::kData:
        return "Push as many pages as the consumer waits for: look for a missing push, and compare the two loop "
               "counts.";
      case WaitKind::kSpace:
        return "Pop every page that is pushed: look for a missing pop, and compare the two loop counts.";
      case WaitKind::kPhase: return "Compare the loop counts, parities and arrival counts of the two sides.";
      case WaitKind::kResource: return "Pair every acquire with its release, on each processor that takes part.";
      default: return "Signal as often as the waiter expects, at the right core and address, and not before a reset.";
    }
  }

  std::string totals() const {
    if (!blamed_.waits_on_buffer()) return "";
    return fmt::format(" ({} pushed and {} popped in all)", object_.pages_pushed(), object_.pages_popped());
  }

  std::string operation(const Event& event) const {
    std::string action;
    if (event.kind != EventKind::kSignal) {
      action = fmt::format("{} {}, leaving {}", event.kind == EventKind::kPush ? "pushed" : "popped",
                           counted(event.amount, "page"), event.value);
    } else if (static_cast<SignalKind>(event.detail) == SignalKind::kAdd) {
      action = fmt::format("added {}, making {}", event.amount, event.value);
    } else {
      action = fmt::format("set it to {}", event.value);
    }
    return fmt::format("cycle {}: {} {}{}", event.cycle, name(event.actor), action, at(event.site));
  }

  std::string name(ActorId id) const { return id != kNone ? describe(catalog_.actor(id)) : "an unknown actor"; }

  std::string names(const std::vector<ActorId>& ids) const {
    const auto others = static_cast<std::int64_t>(ids.size()) - 1;
    return others == 0 ? name(ids.front()) : fmt::format("{} and {}", name(ids.front()), counted(others, "other"));
  }

  std::string at(SiteId id) const {
    const std::string source = id != kNone ? catalog_.site(id).source : "";
    return source.empty() ? "" : " at " + source;
  }

  void relate_last_supply() {
    relate(blamed_.kind() == WaitKind::kSpace ? object_.last_pop().site : object_.last_supply().site);
  }

  void relate(SiteId id) {
    if (id == kNone) return;
    const Site site = catalog_.site(id);
    const auto same = [&](const Site& other) { return other.source == site.source; };
    if (!site.source.empty() && std::none_of(root_.related.begin(), root_.related.end(), same))
      root_.related.push_back(site);
  }

  const RootCause& cause_;
  const std::vector<Waiter>& waiters_;
  const RunHistory& history_;
  const Catalog& catalog_;
  const Waiter& blamed_;
  const ObjectHistory& object_;
  HangRoot root_;
};

}  // namespace

std::string describe_wait(const Waiter& waiter) {
  const Event& wait = waiter.wait;
  const Object& object = waiter.object;
  std::string name = describe(object);
  if (!object.core.empty() && object.core != waiter.actor.core) name += " of core " + object.core;
  const auto level = [&](std::int64_t filled, const char* queued_are) {
    return fmt::format("{}, {} filled{}", counted(object.capacity, "page"), filled,
                       waiter.queued_pages == 0 ? "" : fmt::format(", {} {}", waiter.queued_pages, queued_are));
  };
  switch (waiter.kind()) {
    case WaitKind::kData:
      return fmt::format("{} of {} ({})", counted(wait.amount, "filled page"), name,
                         level(difference(wait.value, -waiter.queued_pages), "being popped"));
    case WaitKind::kSpace:
      return fmt::format("{} of {} ({})", counted(wait.amount, "free page"), name,
                         level(difference(difference(object.capacity, wait.value), waiter.queued_pages), "on the way"));
    case WaitKind::kBarrier:
    case WaitKind::kWordEquals: return fmt::format("{} to equal {} (it is {})", name, wait.amount, wait.value);
    case WaitKind::kWordAtLeast: return fmt::format("{} to reach {} (it is {})", name, wait.amount, wait.value);
    case WaitKind::kWordChanges: return fmt::format("{} to change from {}", name, wait.value);
    case WaitKind::kPhase: return fmt::format("phase {} of {}", wait.value, name);
    case WaitKind::kBytes: return fmt::format("{} B at {} ({} have come)", wait.amount, name, wait.value);
    default: return name;
  }
}

HangRoot describe_root(const RootCause& root, const std::vector<Waiter>& waiters, const RunHistory& history,
                       const Catalog& catalog) {
  return RootWriter(root, waiters, history, catalog).write();
}

}  // namespace attnsim::trace
