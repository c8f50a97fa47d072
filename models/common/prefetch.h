// Hints to the host's cache, for a class to use on its own data. They never change a result.
#pragma once

#include <cstddef>

namespace attnsim {

inline constexpr std::ptrdiff_t kHostLineBytes = 64;

/// `kNearness` is 3 for the first-level cache, and 2 for the second.
template <int kNearness = 3>
inline void prefetch(const void* start, std::ptrdiff_t bytes = 1) {
  // GCC would otherwise find that the function has no effect, and drop its calls.
  asm volatile("");
#pragma GCC unroll 16
  for (std::ptrdiff_t offset = 0; offset < bytes; offset += kHostLineBytes)
    __builtin_prefetch(static_cast<const char*>(start) + offset, 0, kNearness);
}

inline void prefetch_for_later(const void* start, std::ptrdiff_t bytes = 1) { prefetch<2>(start, bytes); }

}  // namespace attnsim
