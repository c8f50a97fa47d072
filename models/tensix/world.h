// What every part of the chip shares during one run.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "models/common/event_queue.h"
#include "models/common/findings.h"
#include "models/common/ordering/completions.h"
#include "models/common/random.h"
#include "models/common/run.h"
#include "models/tensix/compute/tile_pool.h"
#include "models/tensix/names.h"
#include "traces/hang.h"

namespace attnsim::tensix {

/// Something that is only a fault if it reaches an output.
struct Suspect {
  Origin origin;
  Cycle cycle = 0;
  std::string what;
  std::vector<trace::RelatedSite> related;
};

class World {
 public:
  World(const ChipSpec& chip_spec, const Program& program, const RunOptions& run_options)
      : spec(chip_spec),
        options(run_options),
        names(chip_spec, program),
        findings(names, run_options.silences),
        jitter(run_options.jitter_seed) {}

  Cycle now() const { return queue.now(); }
  bool tracing() const { return sink != nullptr; }

  /// Stamps the event with the current cycle.
  void emit(trace::Event event) {
    event.cycle = now();
    hang.record(event);
    if (sink != nullptr) sink->record(event);
  }

  template <typename Describe>
  [[gnu::cold, gnu::noinline]] void raise(FindingKind kind, Origin origin, Describe describe) {
    const trace::Finding* finding = findings.raise(kind, origin, now(), describe);
    if (finding == nullptr) return;
    const trace::LabelId text = names.label_of(std::string(trace::name_of(kind)) + ": " + finding->message);
    emit({.kind = trace::EventKind::kFinding,
          .detail = static_cast<std::uint8_t>(finding->severity),
          .actor = origin.actor,
          .site = origin.site,
          .other = text});
  }

  /// "brisc of core 0,0 <does> here"
  trace::RelatedSite related(Origin origin, std::string_view does) const {
    return {names.site(origin.site), names.describe(origin.actor) + " " + std::string(does) + " here"};
  }

  const ChipSpec& spec;
  const RunOptions& options;
  EventQueue queue;
  Names names;
  Findings findings;
  Completions completions;
  Jitter jitter;
  TilePool tiles;
  trace::HangAnalyzer hang;
  trace::EventSink* sink = nullptr;

  std::uint64_t progress = 0;    ///< Counts what an endless loop would not keep doing.
  std::uint64_t idle_polls = 0;  ///< Loads and calls since then, over all processors.
  bool gave_up_on_a_loop = false;
  std::uint64_t transfers = 0;
  std::vector<Zone> zones;
  std::optional<Suspect> first_nan;
  std::map<trace::SiteId, Suspect> undefined_writes;
};

/// Something that waits until a condition holds. Whatever may have changed the condition pokes it.
class Sleeper {
 public:
  virtual ~Sleeper() = default;
  virtual void poke() = 0;
};

/// Needless pokes are harmless, so a sleeper never leaves the list.
class Sleepers {
 public:
  void add(Sleeper& sleeper) {
    if (std::ranges::find(sleepers_, &sleeper) == sleepers_.end()) sleepers_.push_back(&sleeper);
  }
  void poke() const {
    for (Sleeper* sleeper : sleepers_) sleeper->poke();
  }

 private:
  std::vector<Sleeper*> sleepers_;
};

}  // namespace attnsim::tensix
