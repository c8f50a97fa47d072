// Hints to the host's cache. A chip's state is far larger than that, and each core's turn comes round only rarely.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace attnsim {

/// `kNearness` is 3 for the first-level cache, and 2 for the second.
template <int kNearness = 3>
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kLineBytes = 64;
  // GCC would otherwise find that the function has no effect, and drop its calls.
  asm volatile("");
#pragma GCC unroll 16
  for (std::size_t offset = 0; offset < bytes; offset += kLineBytes)
    __builtin_prefetch(static_cast<const char*>(start) + offset, 0, kNearness);
}

inline void prefetch_for_later(const void* start, std::size_t bytes = 1) { prefetch<2>(start, bytes); }

/// A long list is left to the host's own guesses.
template <typename Item>
void prefetch_for_later(std::span<const Item> items) {
  constexpr std::size_t kMostBytes = 4096;
  prefetch_for_later(items.data(), std::min(items.size_bytes(), kMostBytes));
}

}  // namespace attnsim
