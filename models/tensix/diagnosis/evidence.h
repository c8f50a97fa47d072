// What a run remembers in case it turns out to explain a fault. Each of these is harmless in many a kernel.
#pragma once

#include <map>
#include <optional>

#include "models/common/findings.h"

namespace attnsim::tensix {

struct Moment {
  Cycle cycle = 0;
  std::uint64_t serial = 0;  ///< Orders what happens, also within a cycle.
};

struct Suspect {
  Origin origin;
  Cycle cycle = 0;
  std::string what;
  std::vector<trace::RelatedSite> related;
};

/// Keeps the earliest of operations that are carried out in batches, and so out of order.
class EarliestSuspect {
 public:
  bool is_before(Moment moment) const { return serial_ < moment.serial; }
  void offer(Origin origin, Moment moment, std::string_view what) {
    if (is_before(moment)) return;
    suspect_ = {origin, moment.cycle, std::string(what)};
    serial_ = moment.serial;
  }
  const std::optional<Suspect>& get() const { return suspect_; }

 private:
  std::optional<Suspect> suspect_;
  std::uint64_t serial_ = UINT64_MAX;
};

enum class Oddity : std::uint8_t {
  kBlankPack,
  kBlankOperand,
  kMaskedPack,
  kOtherFormat,
  kAcrossPages,
  kUnclaimedPages
};

/// An engine took in undefined bytes of its core's L1.
struct UndefinedOperand {
  Origin origin;
  std::uint64_t address = 0;
  bool accumulates = false;
};

/// A wait on a word that passed at once, because the word still had the value from the round before.
struct StaleWait {
  trace::SiteId site = trace::kNone;
  trace::ObjectId word = trace::kNone;
};

/// What a call that writes over the NoC has been used for, on all cores.
struct WriteUse {
  std::optional<std::uint64_t> flag;  ///< The address of its last short write.
  bool has_several_flags = false;
};

struct Suspects {
  /// Records an oddity, unless one of its kind is known at that site. `describe()` says what the site does.
  template <typename Describe>
  [[gnu::cold, gnu::noinline]] void note(Oddity oddity, Origin origin, Cycle cycle, Describe describe) {
    if (!oddities.contains({origin.site, oddity})) oddities[{origin.site, oddity}] = {origin, cycle, describe()};
  }

  std::map<std::pair<trace::SiteId, Oddity>, Suspect> oddities;
  EarliestSuspect nan;
  std::map<trace::SiteId, EarliestSuspect> infinities;  ///< Operations that made an infinity from finite operands.
  // The first write of undefined bytes by each actor at each site.
  std::map<std::pair<trace::ActorId, trace::SiteId>, Suspect> undefined_writes;
  std::vector<UndefinedOperand> undefined_operands;
  std::map<trace::SiteId, WriteUse> write_uses;
  // The next two keep only the latest entry of each actor.
  std::map<trace::ActorId, StaleWait> stale_waits;
  std::map<trace::ActorId, trace::SiteId> accessors_of_nothing;
};

}  // namespace attnsim::tensix
