// Finds accesses to the same bytes that nothing orders, whatever the schedule made of them.
#pragma once

#include <optional>

#include "models/common/memory/range_map.h"
#include "models/common/ordering/completions.h"
#include "traces/events/event.h"

namespace attnsim {

enum class AccessKind : std::uint8_t {
  kRead,
  kWrite,
  kAtomic,
  kExactWait,  ///< A wait for one value of a word, which an unordered change could make it miss.
};

struct Access {
  AccessKind kind = AccessKind::kRead;
  bool granted : 1 = false;          ///< It lies in buffer pages that the agent had reserved or waited for.
  bool is_flag : 1 = false;          ///< A write short enough that a poll may watch it happen.
  bool spills : 1 = false;           ///< It starts in granted pages, and runs past them.
  bool is_beside_grant : 1 = false;  ///< It is not granted, but other pages of its buffer are.
  bool has_word : 1 = false;         ///< `content` is the word that it writes or waits for.
  Stamp stamp;
  trace::SiteId site = trace::kNone;
  /// The word if `has_word`, or else a hash of the written bytes or 0. Two unordered writes of the same content are no
  /// race.
  std::uint32_t content = 0;

  void set_word(std::uint32_t value) {
    has_word = true;
    content = value;
  }
  bool operator==(const Access&) const = default;
};

struct Conflict {
  Access earlier;
  std::uint64_t address;
  bool was_written;  ///< Whether the bytes had been written before the later access.
};

/// For one memory: the last write to each range, and the accesses since.
class AccessLog {
 public:
  /// `group` holds the agents that can see transfers arrive in this memory.
  AccessLog(const Completions& completions, std::uint32_t group) : completions_(completions), group_(group) {}

  /// Logs an access made with the knowledge of `clock`, and returns the first earlier one that it conflicts with.
  std::optional<Conflict> record(std::uint64_t begin, std::uint64_t end, const Access& access, const Clock& clock);

  const Access* last_write(std::uint64_t address) const;
  void clear() { histories_.clear(); }

 private:
  struct History {
    std::optional<Access> write;
    // The accesses since the write: the latest of each agent and kind. Usually there is only `first`.
    std::optional<Access> first;
    std::vector<Access> others;

    void add(const Access& access);
    void add_other(const Access& access);
    bool operator==(const History&) const = default;
  };

  std::optional<Conflict> record_anew(std::uint64_t begin, std::uint64_t end, const Access& access, const Clock& clock);
  bool conflicts(const Access& earlier, const Access& later, const Clock& clock) const;
  const Access* first_conflict(const History& history, const Access& access, const Clock& clock) const;

  const Completions& completions_;
  std::uint32_t group_;
  RangeMap<History> histories_;
};

}  // namespace attnsim
