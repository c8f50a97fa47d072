#include "sim/run/memory_limit.h"

#include <fmt/core.h>

#include "base/error.h"

namespace attnsim {

void check_result_bytes(std::uint64_t bytes) {
  constexpr std::uint64_t kMostMib = 2048;
  if (bytes >> 20U <= kMostMib) return;
  throw InputError(fmt::format("this run writes {} MiB, past the limit of {} for a run with values; add --timing-only",
                               bytes >> 20U, kMostMib));
}

}  // namespace attnsim
