// Device code: a flash kernel's arguments.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/common/flash_layout.h"

namespace flash {

inline Shape load_shape() { return *reinterpret_cast<const Shape*>(get_common_arg_addr(0)); }

template <typename Action>
void for_each_job(Action action) {
  const auto* jobs = reinterpret_cast<const Job*>(get_arg_val<uint32_t>(0));
  const auto count = get_arg_val<uint32_t>(1);
  for (uint32_t index = 0; index < count; ++index) {
    const Job job = jobs[index];
    action(job, index == 0);
  }
}

inline Extras load_extras() { return *reinterpret_cast<const Extras*>(get_common_arg_addr(sizeof(Shape) / 4)); }

/// Calls `action(job, its extras)`.
template <typename Action>
void for_each_extended_job(Action action) {
  const auto* extras = reinterpret_cast<const JobExtras*>(get_arg_val<uint32_t>(2));
  for_each_job([&](const Job& job, bool /*first*/) { action(job, JobExtras(*extras++)); });
}

}  // namespace flash
