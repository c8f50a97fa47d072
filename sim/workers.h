// Runs jobs in forked processes, since each simulation needs its own.
#pragma once

#include <functional>
#include <string>

namespace attnsim {

/// The program's exit statuses.
enum ExitStatus : int { kExitOk, kExitProgramFault, kExitBadInput, kExitNotModelled, kExitInternal };

struct JobOutcome {
  ExitStatus status = kExitOk;  ///< By the class of what the job threw; kExitInternal if it crashed.
  std::string text;             ///< What it returned, or the error's message.
};

/// Runs `action`, and turns what it throws into an outcome.
JobOutcome guarded(const std::function<std::string()>& action);

/// Runs job(0) to job(count - 1), at most `workers` at once; 0 is one for each core. `collect` gets the outcomes in
/// order, and returns false to abandon the rest.
void run_jobs(std::size_t count, unsigned workers, const std::function<std::string(std::size_t)>& job,
              const std::function<bool(std::size_t, JobOutcome)>& collect);

JobOutcome run_job(const std::function<std::string()>& job);

}  // namespace attnsim
