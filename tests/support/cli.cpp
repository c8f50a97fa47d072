#include "tests/support/cli.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/process/child_process.h"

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
  std::vector<std::string> words = {ATTNSIM_BINARY_DIR "/attnsim"};
  if (!limit.empty()) words.insert(words.begin(), {"/bin/sh", "-c", limit + R"(; exec "$0" "$@")"});
  words.insert(words.end(), arguments.begin(), arguments.end());
  // Tests that run in a shell's background would pass on its indifference to Ctrl-C.
  std::signal(SIGINT, SIG_DFL);
  process_ = std::make_shared<ChildProcess>(Launch{words});
}

CliResult RunningCli::finish(int signal) const {
  if (signal != 0) process_->send(signal);
  rusage usage{};
  const int status = process_->wait(&usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {status, process_->out(), process_->err(), seconds(usage.ru_utime) + seconds(usage.ru_stime),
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
