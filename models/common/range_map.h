#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "models/common/prefetch.h"

namespace attnsim {

/// Values over disjoint half-open address ranges. Unlike Boost.ICL's maps it edits values in place, so that the
/// usual access, to exactly the range of the one before, allocates nothing and needs no search.
template <typename Value>
class RangeMap {
 public:
  using Address = std::uint64_t;

  RangeMap() = default;
  RangeMap(RangeMap&& other) noexcept { *this = std::move(other); }
  RangeMap& operator=(RangeMap&& other) noexcept {
    ever_used_ = other.ever_used_;
    last_found_ = std::exchange(other.last_found_, nullptr);
    recent_ = std::move(other.recent_);
    ranges_ = std::move(other.ranges_);
    return *this;
  }

  bool empty() const { return ranges_.empty(); }
  std::size_t size() const { return ranges_.size(); }
  void clear() {
    ranges_.clear();
    recent_.reset();
    last_found_ = nullptr;
  }

  const Value* find(Address address) const {
    const auto range = ranges_.upper_bound(address);
    return range != ranges_.end() && range->second.begin <= address ? &range->second.value : nullptr;
  }

  /// The value of exactly this range, if that can be had without a search.
  Value* find_recent(Address begin, Address end) {
    Node* node = recalled(begin, end);
    return node != nullptr ? &node->second.value : nullptr;
  }

  /// Calls `visitor(begin, end, value)` for the stored parts of [begin, end), in order.
  template <typename Visitor>
  void visit(Address begin, Address end, Visitor visitor) const {
    if (last_found_ != nullptr && last_found_->second.begin <= begin && begin < end && end <= last_found_->first)
      return visitor(begin, end, last_found_->second.value);
    if (const Node* node = recalled(begin, end)) return visitor(begin, end, node->second.value);
    for (auto range = ranges_.upper_bound(begin); range != ranges_.end() && range->second.begin < end; ++range) {
      last_found_ = &*range;
      visitor(std::max(begin, range->second.begin), std::min(end, range->first), range->second.value);
      if (range->first >= end) break;
    }
  }

  /// As `visit`, but the values may be changed, and gaps are first filled with default values.
  template <typename Visitor>
  void update(Address begin, Address end, Visitor visitor) {
    if (Node* node = recalled(begin, end)) return visitor(begin, end, node->second.value);
    for (auto range = cut_at(begin); begin < end; ++range) {
      if (range == ranges_.end() || range->second.begin > begin) {
        const Address gap_end = range == ranges_.end() ? end : std::min(end, range->second.begin);
        range = ranges_.emplace_hint(range, gap_end, Entry{begin, Value{}});
      } else if (range->first > end) {
        range = split(range, end);
      }
      remember(*range);
      visitor(begin, range->first, range->second.value);
      begin = range->first;
    }
  }

  void assign(Address begin, Address end, Value value) {
    if (Node* node = recalled(begin, end)) {
      node->second.value = std::move(value);
      return;
    }
    auto range = cut_at(begin);
    if (range != ranges_.end() && range->first == end && range->second.begin == begin) {
      range->second.value = std::move(value);
      remember(*range);
    } else if (begin < end) {
      remember(*ranges_.emplace_hint(erase_from(range, end), end, Entry{begin, std::move(value)}));
    }
  }

  void erase(Address begin, Address end) {
    if ((ever_used_ & zones_of(begin, end)) != 0) erase_from(cut_at(begin), end);
  }

  /// The pages of this range will be wanted soon.
  void warm_up(Address begin, Address end, Address page_bytes) const {
    constexpr Address kMostPages = 32;
    if (!recent_ || page_bytes == 0) return;
    end = std::min(end, begin + kMostPages * page_bytes);
    for (Address page_end = begin + page_bytes; page_end <= end; page_end += page_bytes) warm_up(slot_for(page_end));
  }

  /// Joins the range that starts at `address` to the one that ends there, if their values are equal.
  void merge_at(Address address) {
    const auto left = ranges_.find(address);
    if (left == ranges_.end()) return;
    const auto right = std::next(left);
    if (right == ranges_.end() || right->second.begin != address || !(right->second.value == left->second.value))
      return;
    right->second.begin = left->second.begin;
    drop(left);
  }

 private:
  struct Entry {
    Address begin;
    Value value;
  };
  using Ranges = std::map<Address, Entry>;  // Keyed by the end.
  using Iterator = typename Ranges::iterator;

  using Node = typename Ranges::value_type;
  using Recent = std::array<Node*, 2048>;

  /// Neighbouring tiles get neighbouring slots.
  Node*& slot_for(Address end) const { return (*recent_)[(end / 1024 + end % 1024 / 4 * 37) % recent_->size()]; }

  static void warm_up(const Node* node) { prefetch(node, sizeof(Node) + 32); }

  /// The next tile of a buffer is likely to be wanted after it.
  Node* recalled(Address begin, Address end) const {
    Node* node = recent_ ? slot_for(end) : nullptr;
    if (node == nullptr || node->first != end || node->second.begin != begin) return nullptr;
    warm_up(slot_for(end + (end - begin)));
    return node;
  }

  /// A bit for each 32 KiB that the range touches, modulo 2 MiB.
  static std::uint64_t zones_of(Address begin, Address end) {
    const Address more = (end >> 15) - (begin >> 15);
    return more >= 63 ? ~std::uint64_t{0} : std::rotl((std::uint64_t{2} << more) - 1, (begin >> 15) % 64);
  }

  void remember(Node& node) {
    ever_used_ |= zones_of(node.second.begin, node.first);
    if (!recent_) recent_ = std::make_unique<Recent>();
    slot_for(node.first) = &node;
  }

  Iterator drop(Iterator range) {
    if (recent_) slot_for(range->first) = nullptr;
    last_found_ = nullptr;
    return ranges_.erase(range);
  }

  /// Returns the left part.
  Iterator split(Iterator range, Address address) {
    const auto left = ranges_.emplace_hint(range, address, range->second);
    range->second.begin = address;
    return left;
  }

  /// Returns the first range at or above `address`, after splitting any that spans it.
  Iterator cut_at(Address address) {
    const auto range = ranges_.upper_bound(address);
    if (range != ranges_.end() && range->second.begin < address) split(range, address);
    return range;
  }

  Iterator erase_from(Iterator range, Address end) {
    while (range != ranges_.end() && range->first <= end) range = drop(range);
    if (range != ranges_.end() && range->second.begin < end) range->second.begin = end;
    return range;
  }

  std::uint64_t ever_used_ = 0;               ///< Zones: erasing elsewhere needs no search.
  std::unique_ptr<Recent> recent_;            ///< Ranges lately written, by a hash of their end.
  mutable const Node* last_found_ = nullptr;  ///< By a search, for accesses to parts of a range.
  Ranges ranges_;
};

}  // namespace attnsim
