#include "base/process/process.h"

#include <thread>

#include "base/error.h"
#include "base/process/child_process.h"
#include "base/process/interrupts.h"
#include "base/text/text.h"

namespace attnsim {

CommandOutcome run_command(const Command& command) try {
  constexpr std::size_t kMostOutputBytes = std::size_t{1} << 20;
  const ChildProcess child({command.arguments, command.environment, command.folder, true});
  const auto deadline = std::chrono::steady_clock::now() + command.time_limit;
  while (!child.has_ended() && Heartbeat::signal == 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const bool timed_out = !child.has_ended();
  if (timed_out) child.send(SIGKILL);
  const bool succeeded = child.wait() == 0;
  Heartbeat::stop_if_asked();
  return {succeeded, timed_out, child.err(kMostOutputBytes) + child.out(kMostOutputBytes)};
} catch (const std::system_error& error) {
  throw InputError(error.what());
}

std::string search_path() {
  const char* folders = std::getenv("PATH");
  return folders != nullptr && *folders != '\0' ? folders : "/usr/bin:/bin";
}

std::optional<std::filesystem::path> find_program(const std::filesystem::path& name) {
  for (const std::string& folder : split(name.has_parent_path() ? "." : search_path(), ":")) {
    std::error_code error;
    const std::filesystem::path path = std::filesystem::absolute(folder / name);
    if (std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace attnsim
