#pragma once

#include <deque>
#include <memory_resource>
#include <vector>

namespace attnsim {

/// A pool of objects that are needed briefly and often. The last one given back is the first taken, so that few are
/// ever made and those stay in the host's cache.
template <typename Item>
class Recycler {
 public:
  /// Returns a spare item, in the state in which it was given back, or else makes one from `arguments`.
  template <typename... Arguments>
  Item& take(Arguments&... arguments) {
    if (spare_.empty()) [[unlikely]]
      return make(arguments...);
    Item& item = *spare_.back();
    spare_.pop_back();
    return item;
  }
  void give_back(Item& item) { spare_.push_back(&item); }

  /// Every item that was made, whether it is in use or spare.
  const std::pmr::deque<Item>& all() const { return items_; }

 private:
  template <typename... Arguments>
  [[gnu::noinline]] Item& make(Arguments&... arguments) {
    return items_.emplace_back(arguments...);
  }

  std::vector<Item*> spare_;
  // Items are allocated in large blocks. Scattered over the heap, each would take an entry of the host's TLB.
  static constexpr std::size_t kFirstBlockBytes = 65536;
  std::pmr::monotonic_buffer_resource blocks_{kFirstBlockBytes};
  std::pmr::deque<Item> items_{&blocks_};
};

}  // namespace attnsim
