#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace attnsim {

/// Values over disjoint half-open address ranges. Unlike Boost.ICL's maps it edits values in place, so that the
/// usual access, to exactly the range of an earlier one, allocates nothing and needs no search.
/// A pointer to a value holds until the next change.
template <typename Value>
class RangeMap {
 public:
  using Address = std::uint64_t;

  bool empty() const { return order_.empty(); }
  std::size_t size() const { return order_.size(); }
  void clear() { *this = {}; }

  const Value* find(Address address) const { return find_covering(address, address + 1); }

  /// The value of exactly this range, if that can be had without a search.
  Value* find_recent(Address begin, Address end) {
    const Entry* entry = recalled(begin, end);
    return entry != nullptr ? const_cast<Value*>(&entry->value) : nullptr;
  }

  /// The value of the one range that holds all of [begin, end), which is not empty; null if there is no such range.
  const Value* find_covering(Address begin, Address end) const {
    if (!hints_) return nullptr;
    const Entry& guess = entries_[last_found_[entries_[last_found_[0]].covers(begin, end) ? 0 : 1]];
    if (guess.covers(begin, end)) return &guess.value;
    const Entry* entry = recalled(begin, end);
    return entry != nullptr ? &entry->value : search_covering(begin, end);
  }

  /// Calls `visitor(begin, end, value)` for the stored parts of [begin, end), in order.
  template <typename Visitor>
  void visit(Address begin, Address end, Visitor visitor) const {
    if (begin >= end) return;
    if (const Value* value = find_covering(begin, end)) return visitor(begin, end, *value);
    for (auto range = order_.upper_bound(begin); range != order_.end() && at(range).begin < end; ++range)
      visitor(std::max(begin, at(range).begin), std::min(end, range->first.end), at(range).value);
  }

  /// As `visit`, but the values may be changed, and gaps are first filled with default values.
  template <typename Visitor>
  void update(Address begin, Address end, Visitor visitor) {
    if (Value* value = find_recent(begin, end)) return visitor(begin, end, *value);
    for (auto range = cut_at(begin); begin < end; ++range) {
      if (range == order_.end() || at(range).begin > begin) {
        range = insert(range, {begin, range == order_.end() ? end : std::min(end, at(range).begin)});
      } else if (range->first.end > end) {
        range = split(range, end);
      }
      remember(range);
      visitor(begin, range->first.end, at(range).value);
      begin = range->first.end;
    }
  }

  void assign(Address begin, Address end, Value value) {
    if (Value* same = find_recent(begin, end)) {
      *same = std::move(value);
      return;
    }
    auto range = cut_at(begin);
    if (range != order_.end() && range->first.end == end && at(range).begin == begin) {
      at(range).value = std::move(value);
      remember(range);
    } else if (begin < end) {
      remember(insert(erase_from(range, end), {begin, end, std::move(value)}));
    }
  }

  /// As `assign`, but the range joins the one before it if their values are equal: scalar loops would otherwise leave
  /// a range for every word. `visitor` first sees what is overwritten, as in `visit`.
  template <typename Visitor>
  void append(Address begin, Address end, const Value& value, Visitor visitor) {
    if (appended_ && at(*appended_).end == begin && at(*appended_).value == value && grow_appended(end, visitor))
      return;
    visit(begin, end, visitor);
    assign(begin, end, value);
    merge_at(begin);
    if (begin < end) appended_ = order_.find(end);
  }

  void erase(Address begin, Address end) {
    if (ever_used_ != 0 && (ever_used_ & zones_of(begin, end)) != 0) erase_used(begin, end);
  }

  /// Joins the range that starts at `address` to the one that ends there, if their values are equal.
  void merge_at(Address address) {
    const auto left = order_.find(address);
    if (left == order_.end()) return;
    const auto right = std::next(left);
    if (right == order_.end() || at(right).begin != address || !(at(right).value == at(left).value)) return;
    at(right).begin = at(left).begin;
    drop(left);
  }

 private:
  /// A range and its value. An unused entry begins after its end, so that it matches no range.
  struct Entry {
    Address begin = ~Address{0};
    Address end = 0;
    Value value{};

    bool covers(Address from, Address to) const { return (begin <= from) & (to <= end); }
  };
  /// A range's end. It is changed in place, which is safe as long as the order of the keys stays.
  struct Key {
    Key(Address address) : end(address) {}
    bool operator<(const Key& other) const { return end < other.end; }

    mutable Address end;
  };
  using Order = std::map<Key, std::uint32_t>;  // To each range's entry.
  using Iterator = typename Order::const_iterator;
  /// A guess at a range's entry, by a hash of its end, which spares most searches. Guesses are checked before use.
  using Hints = std::array<std::uint16_t, 2048>;
  static constexpr Address kZoneBytes = 32768;

  Entry& at(Iterator range) { return entries_[range->second]; }
  const Entry& at(Iterator range) const { return entries_[range->second]; }

  /// Neighbouring tiles get neighbouring hints.
  std::uint16_t& hint_for(Address end) const { return (*hints_)[(end / 1024 + end % 1024 / 4 * 37) % hints_->size()]; }

  const Entry* recalled(Address begin, Address end) const {
    if (!hints_) return nullptr;
    const Entry& entry = entries_[hint_for(end)];
    return entry.end == end && entry.begin == begin ? &entry : nullptr;
  }

  [[gnu::noinline]] const Value* search_covering(Address begin, Address end) const {
    const auto range = order_.upper_bound(begin);
    if (range == order_.end() || !at(range).covers(begin, end)) return nullptr;
    last_found_ = {range->second, last_found_[0]};
    return &at(range).value;
  }

  /// A bit for each zone that the range touches, modulo 2 MiB.
  static std::uint64_t zones_of(Address begin, Address end) {
    const Address more = end / kZoneBytes - begin / kZoneBytes;
    return more >= 63 ? ~std::uint64_t{0} : std::rotl((std::uint64_t{2} << more) - 1, begin / kZoneBytes % 64);
  }

  void remember(Iterator range) {
    ever_used_ |= zones_of(at(range).begin, range->first.end);
    hint_for(range->first.end) = range->second;
  }

  Iterator insert(Iterator before, Entry entry) {
    if (!hints_) hints_ = std::make_unique<Hints>();
    if (spare_.empty()) {
      spare_.push_back(entries_.size());
      entries_.emplace_back();
    }
    const auto range = order_.emplace_hint(before, entry.end, spare_.back());
    spare_.pop_back();
    at(range) = std::move(entry);
    return range;
  }

  template <typename Visitor>
  bool grow_appended(Address end, Visitor visitor) {
    Entry& entry = at(*appended_);
    if (const auto next = std::next(*appended_); next != order_.end() && at(next).begin < end) {
      if (at(next).end <= end) return false;
      visitor(at(next).begin, end, at(next).value);
      at(next).begin = end;
    }
    entry.end = (*appended_)->first.end = end;
    remember(*appended_);
    return true;
  }

  Iterator drop(Iterator range) {
    if (appended_ == range) appended_.reset();
    at(range) = {};
    spare_.push_back(range->second);
    return order_.erase(range);
  }

  /// Splits a range in two at `address`, and returns the left part.
  Iterator split(Iterator range, Address address) {
    return insert(range, {std::exchange(at(range).begin, address), address, at(range).value});
  }

  /// Returns the first range at or above `address`, after splitting any that spans it.
  Iterator cut_at(Address address) {
    const auto range = order_.upper_bound(address);
    if (range != order_.end() && at(range).begin < address) split(range, address);
    return range;
  }

  Iterator erase_from(Iterator range, Address end) {
    while (range != order_.end() && range->first.end <= end) range = drop(range);
    if (range != order_.end() && at(range).begin < end) at(range).begin = end;
    return range;
  }

  [[gnu::noinline]] void erase_used(Address begin, Address end) { erase_from(cut_at(begin), end); }

  std::uint64_t ever_used_ = 0;   ///< A bit for each zone that has held a range: erasing elsewhere needs no search.
  std::unique_ptr<Hints> hints_;  ///< Null until there are entries.
  /// The entries that the last two searches found. Kernels often read parts of two ranges in turns.
  mutable std::array<std::uint32_t, 2> last_found_{};
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> spare_;
  Order order_;
  std::optional<Iterator> appended_;
};

}  // namespace attnsim
