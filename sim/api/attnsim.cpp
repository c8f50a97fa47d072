#include "sim/api/attnsim.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <system_error>

namespace attnsim {
inline namespace v1 {
namespace {

[[noreturn]] void fail(const std::string& what, int error) {
  throw Error(Error::Kind::kInternal, what + ": " + std::generic_category().message(error));
}

/// Takes one of the child's streams. Unlike a pipe, it never fills.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("attnsim", MFD_CLOEXEC)) {
    if (descriptor_ < 0) fail("memfd_create", errno);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string text() const {
    std::string text(lseek(descriptor_, 0, SEEK_END), '\0');
    if (pread(descriptor_, text.data(), text.size(), 0) < 0) fail("pread", errno);
    return text;
  }

 private:
  int descriptor_;
};

std::vector<std::string> arguments_of(const Request& request) {
  std::vector<std::string> words = {request.program, "run", "--json"};
  if (request.timing_only) words.emplace_back("--timing-only");
  if (!request.trace.empty()) words.push_back("--trace=" + request.trace);
  if (!request.report.empty()) words.push_back("--report=" + request.report);
  if (!request.output.empty()) words.push_back("--output=" + request.output);
  words.emplace_back("--");
  if (!request.scenario.empty()) words.push_back(request.scenario);
  for (const auto& key : request.keys) words.push_back(key.first + "=" + key.second);
  return words;
}

/// Returns the status as waitpid gives it.
int run_program(std::vector<std::string> words, const Capture& out, const Capture& err) {
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0].c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot start " + words[0], error);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail("waitpid", errno);
  }
  return status;
}

void read_fields(Outcome& outcome) {
  const nlohmann::json json = nlohmann::json::parse(outcome.json);
  outcome.status = json.at("status");
  outcome.cycles = json.at("cycles");
  outcome.time_us = json.at("time_us");
  outcome.bound = json.at("bound");
  if (const nlohmann::json& check = json.at("check"); check.is_object())
    outcome.rel_error = check.at("rel_error").is_null() ? HUGE_VAL : check.at("rel_error").get<double>();
  for (const nlohmann::json& finding : json.at("findings")) {
    outcome.findings.push_back({finding.at("kind"), finding.at("severity") == "error", finding.at("cycle"),
                                finding.at("core"), finding.at("processor"), finding.at("source"),
                                finding.at("message")});
  }
}

}  // namespace

Outcome simulate(const Request& request) {
  const Capture out;
  const Capture err;
  const int status = run_program(arguments_of(request), out, err);
  Outcome outcome = {.json = out.text(), .messages = err.text()};
  if (!WIFEXITED(status))
    throw Error(Error::Kind::kInternal, "attnsim died of signal " + std::to_string(WTERMSIG(status)));
  if (WEXITSTATUS(status) == 2) throw Error(Error::Kind::kBadInput, outcome.messages);
  if (WEXITSTATUS(status) == 3) throw Error(Error::Kind::kNotModelled, outcome.messages);
  if (WEXITSTATUS(status) > 3) throw Error(Error::Kind::kInternal, outcome.messages);
  try {
    read_fields(outcome);
  } catch (const nlohmann::json::exception& error) {
    throw Error(Error::Kind::kInternal, request.program + " gave no result: " + error.what());
  }
  return outcome;
}

}  // namespace v1
}  // namespace attnsim
