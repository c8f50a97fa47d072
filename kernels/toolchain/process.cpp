#include "kernels/toolchain/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

#include "models/common/error.h"
#include "models/common/heartbeat.h"

namespace attnsim {
namespace {

constexpr std::size_t kMostOutputBytes = std::size_t{1} << 20;
constexpr rlim_t kMostMemoryBytes = rlim_t{4} << 30;

[[noreturn]] void refuse(const Command& command, int error) {
  throw InputError(
      fmt::format("cannot start {}: {}", command.arguments.front(), std::generic_category().message(error)));
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

/// The child leads a group, so that its own children can be killed with it. Its limits hold even if we die first.
pid_t start(const Command& command, int output) {
  const std::vector<char*> arguments = pointers_to(command.arguments);
  const std::vector<char*> environment = pointers_to(command.environment);
  const auto seconds = static_cast<rlim_t>(command.time_limit.count()) + 1;
  const rlimit processor_time = {seconds, seconds};
  const rlimit memory = {kMostMemoryBytes, kMostMemoryBytes};
  const pid_t child = fork();
  if (child != 0) return child;

  setpgid(0, 0);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  setrlimit(RLIMIT_CPU, &processor_time);
  setrlimit(RLIMIT_AS, &memory);
  if (chdir(command.folder.c_str()) == 0) execve(arguments.front(), arguments.data(), environment.data());
  _exit(EXIT_FAILURE);
}

/// Returns whether the output ended in time, and before any interrupt.
bool collect(int input, std::chrono::seconds limit, std::string& output) {
  // A signal wakes only one thread.
  constexpr std::chrono::milliseconds kLongestPoll(100);
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::array<char, 4096> buffer{};
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0 || Heartbeat::signal != 0) return false;
    pollfd watched = {input, POLLIN};
    if (poll(&watched, 1, static_cast<int>(std::min(left, kLongestPoll).count())) <= 0) continue;
    const ssize_t bytes = read(input, buffer.data(), buffer.size());
    if (bytes == 0) return true;
    if (bytes > 0 && output.size() < kMostOutputBytes) output.append(buffer.data(), bytes);
  }
}

}  // namespace

CommandOutcome run_command(const Command& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse(command, errno);
  const pid_t child = start(command, ends[1]);
  const int start_error = errno;
  close(ends[1]);
  CommandOutcome outcome;
  outcome.timed_out = !collect(ends[0], command.time_limit, outcome.output);
  close(ends[0]);
  if (child < 0) refuse(command, start_error);

  if (outcome.timed_out) kill(-child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  Heartbeat::stop_if_asked();
  outcome.succeeded = !outcome.timed_out && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return outcome;
}

}  // namespace attnsim
