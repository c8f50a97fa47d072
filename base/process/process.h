// Runs a tool, such as a compiler, to its end or to a time limit.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace attnsim {

struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::filesystem::path folder;
  std::chrono::seconds time_limit;
};

struct CommandOutcome {
  bool succeeded = false;
  bool timed_out = false;
  std::string output;  ///< The start of standard error, and then that of standard output.
};

/// Throws InputError if it cannot start. Under an InterruptGuard, Ctrl-C ends the tool and this throws Interrupted.
CommandOutcome run_command(const Command& command);

/// The PATH, or the usual folders if there is none.
std::string search_path();
/// The absolute path of the program that a shell would start by that name.
std::optional<std::filesystem::path> find_program(const std::filesystem::path& name);

}  // namespace attnsim
