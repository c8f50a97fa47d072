// Device code: the arguments of the flash kernels' extended parts.
#pragma once

#include "attnsim/common/flash_extras.h"
#include "attnsim/common/flash_jobs.h"

namespace flash {

inline Extras load_extras() { return *reinterpret_cast<const Extras*>(get_common_arg_addr(sizeof(Shape) / 4)); }

/// Calls `action(job, its extras)`.
template <typename Action>
void for_each_extended_job(Action action) {
  const auto* extras = reinterpret_cast<const JobExtras*>(get_arg_val<uint32_t>(2));
  for_each_job([&](const Job& job, bool /*first*/) { action(job, JobExtras(*extras++)); });
}

}  // namespace flash
