// Hints to the host's cache. A chip's state is far larger than that, and each core's turn comes round only rarely.
#pragma once

#include <cstddef>

namespace attnsim {

inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kLineBytes = 64;
  if (start == nullptr) return;
  // GCC would otherwise find that the function has no effect, and drop its calls.
  asm volatile("");
#pragma GCC unroll 16
  for (std::size_t offset = 0; offset < bytes; offset += kLineBytes)
    __builtin_prefetch(static_cast<const char*>(start) + offset);
}

}  // namespace attnsim
