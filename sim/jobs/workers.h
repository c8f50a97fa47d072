// Runs jobs in forked processes, since each simulation needs its own.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sim/jobs/outcome.h"

namespace attnsim {

struct WorkerLimits {
  unsigned workers = 0;  ///< Jobs at once; 0 is as many as the cores and the memory allow.
  unsigned seconds = 0;  ///< Each job's limit in real time; 0 is no limit.
};

/// Runs the jobs that `next` names, until it names none while none is running. `collect` gets each outcome as soon as
/// there is one, and returns false to abandon the rest.
void run_jobs_unordered(const WorkerLimits& limits, const std::function<std::optional<std::size_t>()>& next,
                        const std::function<std::string(std::size_t)>& job,
                        const std::function<bool(std::size_t, JobOutcome)>& collect);

/// Runs job(0) to job(count - 1). `collect` gets the outcomes in order, and returns false to abandon the rest.
void run_jobs(std::size_t count, unsigned workers, const std::function<std::string(std::size_t)>& job,
              const std::function<bool(std::size_t, JobOutcome)>& collect);

JobOutcome run_job(const std::function<std::string()>& job);

}  // namespace attnsim
