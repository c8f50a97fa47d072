// Runs the built attnsim program, as a user would.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace attnsim {
class ChildProcess;
}

namespace attnsim::test {

struct CliResult {
  int status = -1;  ///< 128 plus the signal, if one ended it.
  std::string out;
  std::string err;
  double cpu_seconds = 0;  ///< With its workers'.
  double peak_mib = 0;     ///< Of its largest process.

  /// Throws, with both streams in the message, if the output is not JSON.
  nlohmann::json json() const;
};

CliResult run_cli(const std::vector<std::string>& arguments);
/// `attnsim run ARGUMENTS --json`.
nlohmann::json run_json(std::vector<std::string> arguments);

/// A path in the repository.
std::string source_path(const std::string& relative);

class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  std::string path(const std::string& name = "") const { return folder_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path folder_;
};

/// The program, started and not yet waited for.
class RunningCli {
 public:
  /// `limit` is a shell's command to run first, such as "ulimit -f 1".
  explicit RunningCli(const std::vector<std::string>& arguments, const std::string& limit = "");

  /// Sends the signal, if one is given, and waits for the end.
  CliResult finish(int signal = 0) const;

 private:
  std::shared_ptr<ChildProcess> process_;
};

/// Throws if it does not come to hold within a minute.
void wait_until(const std::function<bool()>& condition);

}  // namespace attnsim::test
