// Device code: a stage's arguments, and this core's jobs.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/layer/job_layout.h"

namespace layer {

inline const Stage& stage() { return *reinterpret_cast<const Stage*>(get_common_arg_addr(0)); }
inline const JobList& job_list() { return *reinterpret_cast<const JobList*>(get_arg_addr(0)); }

/// The record that lies right behind another.
template <typename Next, typename Record>
const Next* behind(const Record& record) {
  return reinterpret_cast<const Next*>(&record + 1);
}

inline Operand operand(uint32_t index) { return behind<Operand>(stage())[index]; }

template <typename Parameters>
Parameters parameters() {
  Parameters copy;
  __builtin_memcpy(static_cast<void*>(&copy), &stage().parameters, sizeof(copy));
  return copy;
}

template <typename Action>
ATTNSIM_INLINE void for_each_job(Action action) {
  const auto* job = reinterpret_cast<const Job*>(job_list().address);
  for (uint32_t left = job_list().jobs; left != 0; --left) {
    action(*job);
    job = reinterpret_cast<const Job*>(behind<Store>(*job) + job->stores);
  }
}

/// A bit for each input that a step fetches.
inline uint32_t fetches_of(const Job& job, uint32_t step) { return step == 0 ? job.first_fetches : job.later_fetches; }

template <typename Action>
ATTNSIM_INLINE void for_each_input(uint32_t bits, Action action) {
  for (uint32_t cb = kFirst; bits != 0; ++cb, bits >>= 1) {
    if ((bits & 1) != 0) action(cb);
  }
}

}  // namespace layer
