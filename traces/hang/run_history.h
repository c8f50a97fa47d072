// The little that must be remembered of a run to explain its hang.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "traces/events/event.h"
#include "traces/hang/id_table.h"

namespace attnsim::trace {

struct ActorHistory {
  bool finished = false;
  Cycle finish_cycle = 0;
  SiteId finish_site = kNone;
  std::optional<Cycle> waiting_since;
  SiteId last_multicast = kNone;
  std::optional<std::size_t> stuck_index;  ///< Into RunHistory::stuck().
};

/// Pushes and pops of a buffer, or signals to a word.
class alignas(64) ObjectHistory {
 public:
  /// Who did something, and where.
  struct Touch {
    ActorId actor = kNone;
    SiteId site = kNone;
  };

  void record(const Event& event);

  /// The last few operations on the object, oldest first.
  std::vector<Event> last_operations() const;
  std::uint64_t pages_pushed() const { return pages_pushed_; }
  std::uint64_t pages_popped() const { return pages_popped_; }
  /// The last push or signal.
  Touch last_supply() const { return last_supply_; }
  Touch last_pop() const { return last_pop_; }
  Touch last_pop_not_by(ActorId actor) const { return last_pop_.actor != actor ? last_pop_ : last_rival_pop_; }
  /// Whether increments alone have carried the word from `wanted` or below to where it is.
  bool counted_up_from(std::int64_t wanted) const { return count_start_ && *count_start_ <= wanted; }
  bool was_signalled_by_other_than(ActorId actor) const {
    return has_several_signallers_ || (last_supply_.actor != kNone && last_supply_.actor != actor);
  }
  bool was_ever_set() const { return was_ever_set_; }

 private:
  std::uint64_t operations_ = 0;
  std::uint64_t pages_pushed_ = 0;
  std::uint64_t pages_popped_ = 0;
  Touch last_supply_;
  Touch last_pop_;
  Touch last_rival_pop_;  ///< The last pop by an actor other than that of `last_pop_`.
  std::optional<std::int64_t> count_start_;
  std::array<Event, 4> recent_;
  bool was_ever_set_ = false;
  bool has_several_signallers_ = false;
};

/// A supplier's signal to a word that nothing looks at, and that is easily taken for the awaited one.
struct StraySignal {
  ActorId sender = kNone;
  SiteId site = kNone;
  ObjectId word = kNone;
};

struct StuckActor {
  Event wait;
  Cycle since = 0;
  std::vector<ActorId> suppliers;
  std::vector<StraySignal> stray_signals;
  std::vector<Event> lapses;  ///< The kSupplier events that name a lapse.
};

class RunHistory {
 public:
  /// These limits are far beyond any chip. What exceeds them is ignored, so that a forged trace cannot exhaust memory.
  static constexpr std::size_t kMaxStuck = 1 << 15;
  static constexpr std::size_t kMaxSuppliers = 1 << 22;

  void record(std::span<const Event> events);

  /// These give a blank history for an id that no event named.
  const ActorHistory& actor(ActorId id) const;
  const ObjectHistory& object(ObjectId id) const;
  const std::vector<StuckActor>& stuck() const { return stuck_; }
  Cycle last_progress() const { return last_progress_; }

 private:
  void record(const Event& event);
  void record_for_actor(const Event& event, ActorHistory& actor);

  IdTable<ActorHistory> actors_;
  IdTable<ObjectHistory> objects_;
  std::vector<StuckActor> stuck_;
  std::size_t supplier_count_ = 0;
  Cycle last_progress_ = 0;
};

/// `a - b`, wrapping round: a trace may hold any numbers.
inline std::int64_t difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

}  // namespace attnsim::trace
