// Where the state of one part of a chip lies in the host's memory.
//
// When the part's turn comes round, the others have pushed that state out of the host's cache. Following its pointers
// would take one miss after another; from a list, all can be fetched at once, and a few cycles before they are needed.
#pragma once

#include <algorithm>
#include <array>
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
      if (count_ < lines_.size() && std::in_range<std::int32_t>(line - origin)) lines_[count_++] = line - origin;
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
    if (++uses_ == next_listing_) [[unlikely]]
      relist(list);
    const char* origin = reinterpret_cast<const char*>(this);
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < count_; ++i) prefetch_for_later(origin + std::intptr_t{lines_[i]} * kHostLineBytes);
  }
  void forget() {
    uses_ = 0;
    next_listing_ = kFirstListing;
  }

 private:
  static constexpr std::uint32_t kFirstListing = 3;

  template <typename List>
  [[gnu::noinline]] void relist(List list) {
    next_listing_ *= 4;
    count_ = 0;
    list();
    std::sort(lines_.begin(), lines_.begin() + count_);
    count_ = std::unique(lines_.begin(), lines_.begin() + count_) - lines_.begin();
  }
  static std::intptr_t line_of(const void* address) {
    return reinterpret_cast<std::intptr_t>(address) / kHostLineBytes;
  }

  std::uint32_t uses_ = 0;
  std::uint32_t next_listing_ = kFirstListing;
  std::uint32_t count_ = 0;
  std::array<std::int32_t, 512> lines_;  ///< From this object's own.
};

}  // namespace attnsim
