// Runs another program, with no shell and within limits.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace attnsim {

struct Command {
  std::vector<std::string> arguments;  ///< The first is the program's path.
  std::vector<std::string> environment;
  std::filesystem::path folder;
  std::chrono::seconds time_limit;
};

struct CommandOutcome {
  bool succeeded = false;
  bool timed_out = false;
  std::string output;  ///< The start of standard output and standard error together.
};

/// Under an InterruptGuard, Ctrl-C ends the program too, and this throws Interrupted.
CommandOutcome run_command(const Command& command);

}  // namespace attnsim
