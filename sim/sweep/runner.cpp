#include "sim/sweep/runner.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/run/simulation.h"
#include "sim/run/warning.h"

namespace attnsim {
namespace {

/// The first line of a message, which says what is wrong; a memory map or a compiler's text may follow it.
std::string brief(const std::string& message) {
  constexpr std::size_t kMostBytes = 500;
  std::string line(trimmed(message.substr(0, std::min(message.find('\n'), kMostBytes))));
  if (line.ends_with(':')) line.pop_back();
  return printable(line);
}

std::string cell_of(const Json& result, const char* pointer) {
  const Json value = result.value(Json::json_pointer(pointer), Json());
  if (value.is_string()) return value;
  return value.is_null() ? "" : value.dump();
}

std::string reason_of(const Json& result) {
  for (const Json& finding : result["findings"]) {
    if (finding["severity"] != "error") continue;
    const std::string source = cell_of(finding, "/source");
    return brief(fmt::format("{}{}{}: {}", cell_of(finding, "/kind"), source.empty() ? "" : " at ", source,
                             cell_of(finding, "/message")));
  }
  if (result["status"] == "ok") return "";
  return brief(fmt::format("the output is {} from the reference; {}", cell_of(result, "/check/rel_error"),
                           cell_of(result, "/check/detail")));
}

std::vector<std::string> cells_of(const Json& result) {
  std::uint64_t local_bytes = 0;
  for (const Json& region : result.value("/slowest_core/l1"_json_pointer, Json::array()))
    local_bytes += region["bytes"].get<std::uint64_t>();
  return {cell_of(result, "/status"),
          cell_of(result, "/cycles"),
          cell_of(result, "/time_us"),
          result["status"] == "deadlock" ? "" : cell_of(result, "/bound"),
          reason_of(result),
          std::to_string(local_bytes),
          cell_of(result, "/traffic/dram_read_bytes"),
          cell_of(result, "/traffic/dram_write_bytes"),
          fmt::format("{:.4f}", result.value("/traffic/dram_utilisation"_json_pointer, 0.0)),
          cell_of(result, "/traffic/noc_transactions"),
          cell_of(result, "/check/rel_error"),
          cell_of(result, "/accuracy/mean_error_pct"),
          cell_of(result, "/memory/cache_waste_bytes"),
          cell_of(result, result.contains("step") ? "/step/tokens_per_second" : "/layer/tokens_per_second")};
}

/// Gives, as JSON, the row's `cells` and the run's `warnings`; or else the file that has `changed`.
std::string simulate_point(const Sweep& sweep, std::size_t point, bool timing_only) {
  Json answer = {{"warnings", Json::array()}};
  const auto keep_warning = [&](const std::string& text) { answer["warnings"].push_back(printable(text)); };
  Inputs inputs;
  std::optional<Simulation> simulation;
  std::exception_ptr failure;
  try {
    simulation.emplace(sweep.scenario(point), inputs, RunRequest{.timing_only = timing_only, .warn = keep_warning});
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  // An edited file may also be why planning failed, so look for edits before reporting the failure.
  if (const auto changed = sweep.files().changed_among(inputs.disk_paths())) return json_text({{"changed", *changed}});
  if (failure) std::rethrow_exception(failure);
  answer["cells"] = cells_of(to_json(simulation->run()));
  return json_text(answer);
}

SweepRow row_of_failure(const Sweep& sweep, std::size_t point, const JobOutcome& outcome, unsigned seconds) {
  const bool was_refused = outcome.status == kExitBadInput || outcome.status == kExitNotModelled;
  const std::string reason = (outcome.status == kExitNotModelled ? "not modelled: " : "") + brief(outcome.text);
  const SweepRow row(sweep, point, {was_refused ? "invalid" : "crashed", "", "", "", reason});
  return outcome.timed_out ? row.with(sweep, "time_limit_s", std::to_string(seconds)) : row;
}

}  // namespace

void PointRunner::run(const std::function<std::optional<std::size_t>()>& next,
                      const std::function<void(const SweepRow&)>& collect) const {
  constexpr std::size_t kMostWarnings = 20;
  std::set<std::string> said;
  const auto job = [&](std::size_t point) { return simulate_point(sweep, point, timing_only); };
  run_jobs_unordered(limits, next, job, [&](std::size_t point, const JobOutcome& outcome) {
    const Json answer = outcome.status == kExitOk ? Json::parse(outcome.text, nullptr, false) : Json();
    if (answer.contains("changed")) {
      throw InputError(
          fmt::format("'{}' changed while the sweep ran; --resume sets the rows so far aside, and runs "
                      "every point with the file as it is now",
                      answer["changed"].get<std::string>()));
    }
    if (!answer.contains("cells")) {
      collect(row_of_failure(sweep, point, outcome, limits.seconds));
      return true;
    }
    collect({sweep, point, answer["cells"].get<std::vector<std::string>>()});
    for (const std::string& warning : answer["warnings"].get<std::vector<std::string>>()) {
      if (say && said.size() < kMostWarnings && said.insert(warning).second) say(warning_line(warning));
    }
    return true;
  });
}

}  // namespace attnsim
