// What one layer's cache takes of a chip's memory, as a serving engine keeps it.
#pragma once

#include <cstdint>

#include "kernels/plan/outline.h"
#include "kernels/workloads/attention/workload.h"

namespace attnsim {

struct CacheSize {
  std::uint64_t bytes = 0;  ///< Of the tokens that it holds. Those behind a window or a chunk have been freed.
  /// Of the room that holds none: in partly filled pages, or without pages behind all but the longest sequence.
  std::uint64_t waste_bytes = 0;
};

/// A page that sequences share counts once.
CacheSize cache_size(const Workload& work);

/// For a kernel that runs one layer's attention alone, and so has no weights.
MemoryNeeds memory_of_cache(const Workload& work, std::uint64_t capacity_bytes);

}  // namespace attnsim
