// For the host and the device. A bf16 sum stops growing after a hundred or so like terms, so a long one is taken in
// runs of blocks, whose sums are then added up.
#pragma once

#include <cstdint>

namespace attention {

/// A power of two, and at least as many as there are runs.
constexpr uint32_t blocks_per_run(uint32_t blocks) {
  uint32_t run = 32;
  while (run * run < blocks) run *= 2;
  return run;
}

}  // namespace attention
