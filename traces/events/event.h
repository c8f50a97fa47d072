// What a simulated chip says about its run. The vocabulary names no particular hardware.
#pragma once

#include <cstdint>
#include <limits>

#include "base/quantity.h"

namespace attnsim::trace {

/// Keys into a Catalog. They are sparse: any value but kNone may occur.
using ActorId = Tagged<struct ActorTag, std::uint32_t>;
using ObjectId = Tagged<struct ObjectTag, std::uint32_t>;
using SiteId = Tagged<struct SiteTag, std::uint32_t>;
using LabelId = Tagged<struct LabelTag, std::uint32_t>;
inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

/// The numbers of these enumerations are stored in traces: append, never renumber.
enum class EventKind : std::uint8_t {
  kStart,          ///< The actor begins its program.
  kFinish,         ///< The actor's program has returned.
  kWaitBegin,      ///< detail: WaitKind. On `object`, with `amount` wanted and `value` present.
  kWaitEnd,        ///< Closes the actor's open wait.
  kPush,           ///< `amount` pages enter the buffer `object`, which then holds `value` (negative if overdrawn).
  kPop,            ///< `amount` pages leave the buffer `object`, which then holds `value`.
  kTransferBegin,  ///< detail: TransferKind. `amount` bytes from memory `object` to memory `other`; `value` is its id.
  kTransferEnd,    ///< The transfer with id `value`, issued by the actor, is complete.
  kSignal,         ///< detail: SignalKind. The actor's `amount` reaches the word `object`, which then holds `value`.
  kWork,           ///< An engine starts `amount` cycles of the operation with label `other`.
  kZoneBegin,      ///< A profiler zone with label `other` opens.
  kZoneEnd,        ///< The actor's innermost zone closes.
  kMark,           ///< The kernel logs `value` under label `other`.
  kFinding,        ///< detail: Severity. The text with label `other` is about the cycle `amount` from this one.
  kStuck,          ///< The run has ended with this actor waiting. Fields as for kWaitBegin.
  kSupplier,       ///< Follows kStuck: actor `other` could have ended this actor's wait. If there is an `object`, it
                   ///< signalled that word at `site` instead, and nothing has looked at it. detail: Lapse.
};

/// What a supplier is seen to have left out.
enum class Lapse : std::uint8_t {
  kUnknown,
  kKeepsPages,   ///< It has taken the same pages `amount` times, last at `site`, and not handed them on.
  kLacksStep,    ///< As kKeepsPages, and no code on its core would push or pop them.
  kLacksSignal,  ///< No call in its code could signal the semaphore.
  kIsSilent,     ///< It has never signalled the word, though others have.
};

enum class WaitKind : std::uint8_t {
  kData,         ///< For `amount` filled pages of a buffer.
  kSpace,        ///< For `amount` free pages of a buffer.
  kBarrier,      ///< For a completion counter to equal `amount`.
  kWordEquals,   ///< For a word to equal `amount`.
  kWordAtLeast,  ///< For a word to reach `amount`.
  kWordChanges,  ///< For a polled word to change from `value`.
  kResource,     ///< For a register bank, queue slot or other unit that another actor holds.
  kPhase,        ///< For a barrier to have completed `amount` phases; `value` are.
  kBytes,        ///< For `amount` bytes that a barrier expects; `value` have come.
};

constexpr bool is_word_wait(WaitKind kind) {
  return kind == WaitKind::kWordEquals || kind == WaitKind::kWordAtLeast || kind == WaitKind::kWordChanges;
}

enum class TransferKind : std::uint8_t { kRead, kWrite, kMulticast, kAtomic };
enum class SignalKind : std::uint8_t { kSet, kAdd };

/// Events arrive in the order of their cycles.
struct Event {
  Cycle cycle = 0;
  EventKind kind = EventKind::kStart;
  std::uint8_t detail = 0;
  ActorId actor = kNone;
  SiteId site = kNone;
  ObjectId object = kNone;
  std::uint32_t other = kNone;
  std::int64_t amount = 0;
  std::int64_t value = 0;

  bool operator==(const Event&) const = default;
};

/// The cycle that a kFinding event is about. It may differ from the event's own: a processor that runs ahead finds its
/// faults early, and the check of the outputs finds them late.
constexpr Cycle cycle_of_finding(const Event& finding) { return finding.cycle + static_cast<Cycle>(finding.amount); }

class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void record(const Event& event) = 0;
};

}  // namespace attnsim::trace
