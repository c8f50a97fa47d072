// The ordering that a flag carries: a processor that polls it and sees a write learns what the writer knew.
#pragma once

#include <functional>

#include "models/common/memory/range_map.h"
#include "models/common/ordering/completions.h"

namespace attnsim {

/// The knowledge that a write, and any atomics on top of it, left in a word.
struct Publication {
  Clock clock;
  std::vector<Stamp> transfers;  ///< The latest of each issuer and channel; the latest atomic first.
  std::uint32_t value = 0;       ///< The word's value after the latest atomic.
  std::uint32_t value_before = 0;
  std::uint32_t atomics = 0;
  mutable std::shared_ptr<const Publication> previous;
};

/// The publications in the words of one memory, updated as writes arrive.
class Publications {
 public:
  using Ref = std::shared_ptr<const Publication>;

  explicit Publications(Completions& completions) : completions_(completions) {}

  static Ref of_write(const Clock& clock, const Stamp& stamp);
  void write(std::uint64_t begin, std::uint64_t end, const Ref& publication) {
    publication ? publish(begin, end, publication) : published_.erase(begin, end);
  }
  void add(std::uint64_t address, const Publication& atomic, std::uint32_t value_before, std::uint32_t value);
  Ref at(std::uint64_t address) const;
  void clear() { published_.clear(); }

  /// `clock` learns what was published in the word. With `enough`, it learns only of the atomics that the wait needed,
  /// since the kernel cannot rely on any others that happen to have arrived.
  void acquire(std::uint64_t address, Clock& clock, const std::function<bool(std::uint32_t)>& enough = nullptr);

 private:
  void publish(std::uint64_t begin, std::uint64_t end, const Ref& publication);

  RangeMap<Ref> published_;
  Completions& completions_;
};

}  // namespace attnsim
