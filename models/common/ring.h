#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace attnsim {

/// A queue that reuses its slots. std::deque allocates as it moves on, and Boost's header is slow to compile.
template <typename Item>
class Ring {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  const Item& front() const { return slots_[first_]; }
  const Item& back() const { return (*this)[size_ - 1]; }
  const Item& operator[](std::uint32_t index) const { return slots_[(first_ + index) & (capacity_ - 1)]; }
  const std::vector<Item>& slots() const { return slots_; }
  void clear() { first_ = size_ = 0; }

  /// The new last item, which still holds whatever its slot held before.
  Item& push_back() {
    if (size_ == capacity_) grow();
    return slots_[(first_ + size_++) & (capacity_ - 1)];
  }
  void pop_front() { first_ = --size_ == 0 ? 0 : (first_ + 1) & (capacity_ - 1); }

 private:
  [[gnu::noinline]] void grow() {
    std::rotate(slots_.begin(), slots_.begin() + first_, slots_.end());
    first_ = 0;
    capacity_ = std::max(2 * capacity_, 2U);
    slots_.resize(capacity_);
  }

  std::vector<Item> slots_;
  std::uint32_t capacity_ = 0;
  std::uint32_t first_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace attnsim
