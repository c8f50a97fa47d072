// How a command or a job ended, as an exit status.
#pragma once

#include <functional>
#include <string>

namespace attnsim {

/// The program's exit statuses.
enum ExitStatus : int { kExitOk, kExitProgramFault, kExitBadInput, kExitNotModelled, kExitInternal };

struct JobOutcome {
  ExitStatus status = kExitOk;  ///< By the class of what the job threw; kExitInternal if it crashed.
  std::string text;             ///< What it returned, or the error's message.
  bool timed_out = false;       ///< Whether it was stopped at its time limit.
};

/// Runs `action`, and turns what it throws into an outcome. Only Interrupted passes.
JobOutcome guarded(const std::function<std::string()>& action);

}  // namespace attnsim
