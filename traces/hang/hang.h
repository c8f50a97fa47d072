// Explains a run that stopped with actors waiting, from its events alone.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "traces/events/catalog.h"

namespace attnsim::trace {

enum class HangCause : std::uint8_t {
  kCircularWait,
  kSupplierFinished,
  kRequestExceedsBuffer,
  kTakenByAnotherConsumer,
  kSemaphoreOvershoot,
  kMissingAcknowledgements,
  kSupplierNeverYields,  ///< The supplier neither waits nor finished: it was stopped or loops for ever.
  kDramNeverAnswers,     ///< A model of DRAM outside the chip has left a request open. Only the chip can tell.
  kIdle,                 ///< Waits for work from a host that has no more to give. Not a hang.
};

/// The snake_case name used in JSON.
std::string_view name_of(HangCause cause);

struct BlockedActor {
  ActorId id = kNone;
  Actor actor;
  Site site;
  std::string waits_for;  ///< "4 free pages of buffer 'data' (2 pages, 0 filled)"
  Cycle since = 0;
  bool root = false;  ///< A member of a root other than an idle one.
  bool idle = false;  ///< Every chain of waits from here ends at an idle resident kernel.
  WaitKind wait = WaitKind::kData;
  SiteId site_id = kNone;
};

/// One cause of the hang. Like causes on many cores are one root.
struct HangRoot {
  HangCause cause = HangCause::kCircularWait;
  std::vector<std::size_t> members;  ///< Indices into HangReport::blocked; the first is the one to blame.
  std::vector<std::string> cores;    ///< Every core on which this cause occurs.
  std::string message;               ///< What is wrong, with the counts.
  std::string cure;
  std::vector<Site> related;                 ///< The other party's lines.
  std::vector<std::string> last_operations;  ///< On the object at the root, oldest first, a line each.
};

struct HangReport {
  std::vector<BlockedActor> blocked;  ///< Roots first.
  std::vector<HangRoot> roots;        ///< Earliest first; idle ones last.
  Cycle last_progress = 0;

  /// False if nothing waits, or if every wait leads to an idle resident kernel.
  bool is_hang() const;
};

class RunHistory;

/// Listens to every run, so `record` is cheap and its memory does not grow with the run's length.
class HangAnalyzer final : public EventSink {
 public:
  HangAnalyzer();
  ~HangAnalyzer() override;

  void record(const Event& event) override { next_event() = event; }
  /// The slot of the next event, for a caller that fills it in place and does not call `record`.
  Event& next_event() {
    if (pending_count_ == pending_.size()) digest();
    return pending_[pending_count_++];
  }
  HangReport explain(const Catalog& catalog) const;

 private:
  void digest() const;

  // Events are digested in batches: each misses the host's cache, and in a batch those misses overlap.
  mutable std::size_t pending_count_ = 0;
  std::array<Event, 64> pending_;
  std::unique_ptr<RunHistory> history_;
};

}  // namespace attnsim::trace
