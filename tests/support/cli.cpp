#include "tests/support/cli.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "kernels/plan/files.h"

namespace attnsim::test {

nlohmann::json CliResult::json() const {
  nlohmann::json parsed = nlohmann::json::parse(out, nullptr, false);
  if (parsed.is_discarded())
    throw std::runtime_error("exit " + std::to_string(status) + " with no JSON:\n" + out + err);
  return parsed;
}

RunningCli::RunningCli(const std::vector<std::string>& arguments, const std::string& limit) {
  // Tests keep out of the user's own cache.
  setenv("ATTNSIM_CACHE", ATTNSIM_BINARY_DIR "/test-cache", 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams_.path("out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams_.path("err").c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<std::string> words = {ATTNSIM_BINARY_DIR "/attnsim"};
  if (!limit.empty()) words.insert(words.begin(), {"/bin/sh", "-c", limit + R"(; exec "$0" "$@")"});
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  // Tests that run in a shell's background would pass on its indifference to Ctrl-C.
  std::signal(SIGINT, SIG_DFL);
  const int error = posix_spawn(&process_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
}

CliResult RunningCli::finish(int signal) const {
  if (signal != 0) kill(process_, signal);
  int status = 0;
  rusage usage{};
  wait4(process_, &status, 0, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(streams_.path("out")),
          read_file(streams_.path("err")), seconds(usage.ru_utime) + seconds(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

CliResult run_cli(const std::vector<std::string>& arguments) { return RunningCli(arguments).finish(); }

void wait_until(const std::function<bool()>& condition) {
  for (int tries = 0; !condition(); ++tries) {
    if (tries == 6000) throw std::runtime_error("waited in vain");
    usleep(10'000);
  }
}

nlohmann::json run_json(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"run", "--json"});
  return run_cli(arguments).json();
}

std::string source_path(const std::string& relative) { return ATTNSIM_SOURCE_DIR "/" + relative; }

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "attnsim-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  folder_ = name;
}

TempDir::~TempDir() {
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
}

std::string TempDir::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << text;
  return path(name);
}

}  // namespace attnsim::test
