#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

namespace attnsim {

/// A list of plain items of several kinds, in `kBytes`. Unlike a list of variants, it gives each only its own size.
template <std::size_t kBytes, typename... Kinds>
class PackedList {
 public:
  bool is_full() const { return end_ + kLargest > kBytes; }

  /// Appends an item. The list must not be full.
  template <typename Kind>
  void push_back(const Kind& item) {
    static_assert((std::is_same_v<Kind, Kinds> || ...) && std::is_trivially_copyable_v<Kind>);
    if (!bytes_) [[unlikely]]
      bytes_ = std::make_unique_for_overwrite<Bytes>();
    std::byte* place = &(*bytes_)[end_];
    std::uint32_t index = 0;
    static_cast<void>(((std::is_same_v<Kind, Kinds> || (++index, false)) || ...));
    new (place) Entry<Kind>{index, item};
    end_ += sizeof(Entry<Kind>);
  }

  /// Shows `visitor` each item in order, and empties the list.
  template <typename Visitor>
  void drain(Visitor visitor) {
    for (std::size_t offset = 0; offset < end_;) {
      const std::byte* place = &(*bytes_)[offset];
      std::uint32_t index = *reinterpret_cast<const std::uint32_t*>(place);
      static_cast<void>(((index-- == 0 && (offset += visit<Kinds>(place, visitor), true)) || ...));
    }
    end_ = 0;
  }

 private:
  template <typename Kind>
  struct alignas(8) Entry {
    std::uint32_t index;
    Kind item;
  };
  static constexpr std::size_t kLargest = std::max({sizeof(Entry<Kinds>)...});
  using Bytes = std::array<std::byte, kBytes>;

  template <typename Kind, typename Visitor>
  static std::size_t visit(const std::byte* place, Visitor& visitor) {
    visitor(reinterpret_cast<const Entry<Kind>*>(place)->item);
    return sizeof(Entry<Kind>);
  }

  std::unique_ptr<Bytes> bytes_;  ///< Null until the first item.
  std::size_t end_ = 0;
};

}  // namespace attnsim
