#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace attnsim::trace {

/// Entries by id. A running model counts its ids from 0 and gets an array; a trace may hold any.
template <typename Entry>
class IdTable {
 public:
  /// The id's entry, which is made if need be and is valid until the next call. Null once the table is full.
  Entry* entry_for(std::uint32_t id) { return id < low_.size() ? &low_[id] : add(id); }

  /// The id's entry if it lies in the array, and null otherwise.
  const Entry* find_quickly(std::uint32_t id) const { return id < low_.size() ? &low_[id] : nullptr; }

  const Entry& entry_or_blank(std::uint32_t id) const {
    static const Entry kBlank;
    if (id < low_.size()) return low_[id];
    const auto found = high_.find(id);
    return found != high_.end() ? found->second : kBlank;
  }

 private:
  static constexpr std::uint32_t kLowIds = 1 << 14;
  /// This limit is far beyond any chip, and keeps a forged trace from exhausting memory.
  static constexpr std::size_t kMaxEntries = 1 << 18;

  [[gnu::noinline]] Entry* add(std::uint32_t id) {
    if (id < kLowIds) {
      low_.resize(id + 1);
      return &low_.back();
    }
    return high_.size() < kMaxEntries || high_.contains(id) ? &high_[id] : nullptr;
  }

  std::vector<Entry> low_;
  std::unordered_map<std::uint32_t, Entry> high_;
};

}  // namespace attnsim::trace
