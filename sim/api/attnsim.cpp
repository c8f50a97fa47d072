#include "sim/api/attnsim.h"

#include <nlohmann/json.hpp>
#include <system_error>

#include "base/process/child_process.h"
#include "sim/api/outcome_json.h"

namespace attnsim {
inline namespace v1 {
namespace {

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

}  // namespace

Outcome simulate(const Request& request) {
  Outcome outcome;
  int status = 0;
  try {
    const ChildProcess program({arguments_of(request)});
    status = program.wait();
    outcome = {.json = program.out(), .messages = program.err()};
  } catch (const std::system_error& error) {
    throw Error(Error::Kind::kInternal, error.what());
  }
  if (status > 128) throw Error(Error::Kind::kInternal, "attnsim died of signal " + std::to_string(status - 128));
  if (status == 2) throw Error(Error::Kind::kBadInput, outcome.messages);
  if (status == 3) throw Error(Error::Kind::kNotModelled, outcome.messages);
  if (status > 3) throw Error(Error::Kind::kInternal, outcome.messages);
  try {
    read_fields(outcome);
  } catch (const nlohmann::json::exception& error) {
    throw Error(Error::Kind::kInternal, request.program + " gave no result: " + error.what());
  }
  return outcome;
}

}  // namespace v1
}  // namespace attnsim
