#include "sim/cli/huge_pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

namespace attnsim {

void prefer_huge_pages() {
#ifdef __GLIBC__
  // Do nothing under a limit on memory, since the heap's padding would count against it.
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  }
  constexpr int kHeapBytes = 96 << 20;
  constexpr int kLargestFromHeap = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  mallopt(M_TOP_PAD, kHeapBytes);
  // This makes the heap grow, and it keeps its padding when the block is freed. None of it is memory until it is used.
  void* volatile block = std::malloc(kLargestFromHeap / 2);
  void* start = block;
  std::size_t bytes = kHeapBytes;
  if (start != nullptr && std::align(getpagesize(), 1, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
  std::free(block);
#endif
}

}  // namespace attnsim
