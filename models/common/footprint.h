// Where the state of one part of a chip lies in the host's memory.
//
// When the part's turn comes round, the others have pushed that state out of the host's cache. Following its pointers
// would take one miss after another; from a list, all can be fetched at once, and a few cycles before they are needed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/common/prefetch.h"

namespace attnsim {

/// It only ever gives hints, so it may be stale or cut short.
class Footprint {
 public:
  void add(const void* start, std::size_t bytes) {
    const std::intptr_t origin = line_of(this);
    for (auto line = line_of(start); bytes > 0 && line <= line_of(static_cast<const char*>(start) + bytes - 1);
         ++line) {
      const auto end = lines_.begin() + count_;
      const bool is_new = std::find(lines_.begin(), end, line - origin) == end;
      if (is_new && end != lines_.end() && std::in_range<std::int32_t>(line - origin)) lines_[count_++] = line - origin;
    }
  }
  template <typename Object>
  void add(const Object& object) {
    add(&object, sizeof object);
  }
  template <typename Item>
  void add(const std::vector<Item>& items) {
    constexpr std::size_t kMostBytes = 2048;
    add(items.data(), std::min(items.size() * sizeof(Item), kMostBytes));
  }
  /// Two members of an object, and those between.
  template <typename First, typename Last>
  void add_through(const First& first, const Last& last) {
    add(&first, reinterpret_cast<const char*>(&last + 1) - reinterpret_cast<const char*>(&first));
  }

  /// `list()` adds what there is to fetch. It is called ever more rarely, as a kernel settles into its loop.
  template <typename List>
  void warm_up(List list) {
    if (std::has_single_bit(++uses_)) [[unlikely]] {
      count_ = 0;
      list();
    }
    const char* origin = reinterpret_cast<const char*>(this);
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < count_; ++i) prefetch_for_later(origin + std::intptr_t{lines_[i]} * kHostLineBytes);
  }
  void forget() { uses_ = 0; }

 private:
  static std::intptr_t line_of(const void* address) {
    return reinterpret_cast<std::intptr_t>(address) / kHostLineBytes;
  }

  std::uint32_t uses_ = 0;
  std::uint32_t count_ = 0;
  std::array<std::int32_t, 1022> lines_;  ///< From this object's own.
};

}  // namespace attnsim
