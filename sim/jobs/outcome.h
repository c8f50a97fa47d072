// How a command or a job ended, as an exit status.
#pragma once

#include <functional>
#include <string>

namespace attnsim {

/// The program's exit statuses.
enum ExitStatus : int { kExitOk, kExitProgramFault, kExitBadInput, kExitNotModelled, kExitInternal };

struct JobOutcome {
  ExitStatus status = kExitOk;  ///< Follows from what the job threw; kExitInternal after a crash.
  std::string text;             ///< What the job returned, or the error's message.
  bool timed_out = false;       ///< Whether it was stopped at its time limit.
};

/// Runs `action`, and turns any exception but Interrupted into an outcome.
JobOutcome guarded(const std::function<std::string()>& action);
/// As `guarded`, for an action that returns nothing.
JobOutcome attempted(const std::function<void()>& action);

}  // namespace attnsim
