#include "models/common/ordering/access_log.h"

namespace attnsim {
namespace {

bool kinds_clash(const Access& a, const Access& b) {
  const auto either_is = [&](AccessKind kind) { return a.kind == kind || b.kind == kind; };
  if (!either_is(AccessKind::kExactWait)) return either_is(AccessKind::kWrite);
  const bool words_differ = a.has_word && b.has_word && a.content != b.content;
  return either_is(AccessKind::kAtomic) || (either_is(AccessKind::kWrite) && words_differ);
}

bool changes_memory(const Access& access) {
  return access.kind == AccessKind::kWrite || access.kind == AccessKind::kAtomic;
}

/// Whether anything that is ordered after `later` is also ordered after `earlier`.
bool supersedes(const Access& later, const Access& earlier) {
  const Stamp& a = later.stamp;
  const Stamp& b = earlier.stamp;
  return later.kind == earlier.kind && a.agent == b.agent && a.barrier == b.barrier &&
         a.tagged_barrier == b.tagged_barrier && a.channel == b.channel;
}

}  // namespace

void AccessLog::History::add(const Access& access) {
  if (access.kind == AccessKind::kWrite) {
    write = access;
    first.reset();
    others.clear();
  } else if (!first || supersedes(access, *first)) {
    first = access;
  } else {
    add_other(access);
  }
}

[[gnu::noinline]] void AccessLog::History::add_other(const Access& access) {
  const auto older = std::ranges::find_if(others, [&](const Access& seen) { return supersedes(access, seen); });
  (older != others.end() ? *older : others.emplace_back()) = access;
}

bool AccessLog::conflicts(const Access& earlier, const Access& later, const Clock& clock) const {
  if (!kinds_clash(earlier, later)) return false;
  if (earlier.stamp == later.stamp) return false;
  const bool both_change = changes_memory(earlier) && changes_memory(later);
  if (both_change && earlier.stamp.agent == later.stamp.agent) {
    if (earlier.stamp.channel != kNoLane && earlier.stamp.channel == later.stamp.channel) return false;
    if (!earlier.has_word && earlier.content != 0 && earlier.content == later.content) return false;
  }
  // A transfer has read its source once a later one of its channel is seen to arrive anywhere. It has written its
  // destination only if that later one is seen to arrive in this memory.
  return !completions_.ordered_before(earlier.stamp, clock, changes_memory(earlier) ? group_ : Completions::kAnyGroup);
}

const Access* AccessLog::first_conflict(const History& history, const Access& access, const Clock& clock) const {
  if (history.first && conflicts(*history.first, access, clock)) return &*history.first;
  for (const Access& earlier : history.others) {
    if (conflicts(earlier, access, clock)) return &earlier;
  }
  return history.write && conflicts(*history.write, access, clock) ? &*history.write : nullptr;
}

[[gnu::noinline, gnu::flatten]] std::optional<Conflict> AccessLog::record(std::uint64_t begin, std::uint64_t end,
                                                                          const Access& access, const Clock& clock) {
  History* history = histories_.find_recent(begin, end);
  if (history == nullptr) return record_anew(begin, end, access, clock);
  if (first_conflict(*history, access, clock) != nullptr) [[unlikely]]
    return record_anew(begin, end, access, clock);
  history->add(access);
  return std::nullopt;
}

[[gnu::noinline]] std::optional<Conflict> AccessLog::record_anew(std::uint64_t begin, std::uint64_t end,
                                                                 const Access& access, const Clock& clock) {
  std::optional<Conflict> conflict;
  const auto compare = [&](std::uint64_t address, std::uint64_t /*end*/, const History& history) {
    const Access* earlier = conflict ? nullptr : first_conflict(history, access, clock);
    if (earlier != nullptr) conflict = Conflict{*earlier, address, history.write.has_value()};
  };
  const bool is_scalar = end - begin <= sizeof(std::uint32_t);
  if (is_scalar && access.kind == AccessKind::kWrite) {
    histories_.append(begin, end, {access}, compare);
    return conflict;
  }
  std::size_t ranges = 0;
  histories_.update(begin, end, [&](std::uint64_t first, std::uint64_t last, History& history) {
    ++ranges;
    compare(first, last, history);
    history.add(access);
  });
  // Scalar loops would otherwise leave a range for every word.
  if (is_scalar) histories_.merge_at(begin);
  // Ranges as large as tiles stay apart, since the next reader would split them again.
  constexpr std::uint64_t kSmallRange = 512;
  if (ranges > 1 && ranges * kSmallRange > end - begin && access.kind == AccessKind::kWrite)
    histories_.assign(begin, end, {access});
  return conflict;
}

const Access* AccessLog::last_write(std::uint64_t address) const {
  const History* history = histories_.find(address);
  return history != nullptr && history->write ? &*history->write : nullptr;
}

}  // namespace attnsim
