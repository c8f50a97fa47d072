#include "sim/cli/commands/noc_replay.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/replay/noc_scenario.h"
#include "sim/result/report/run_page.h"
#include "sim/tensix/profile.h"

namespace attnsim {
namespace {

constexpr std::size_t kLinksShown = 5;

/// Notes for the user on what a NoC trace does not record, and what the replay assumes in its place.
std::vector<std::string> caveats_of(const trace::NocTrace& recorded) {
  std::int64_t semaphore_waits = 0;
  std::int64_t tagged_barriers = 0;
  std::int64_t multicasts = 0;
  for (const trace::NocStream& stream : recorded.streams) {
    semaphore_waits += std::ranges::count(stream.calls, trace::NocCallKind::kSemaphoreWait, &trace::NocCall::kind);
    tagged_barriers += std::ranges::count(stream.calls, true, &trace::NocCall::one_transaction_id);
    multicasts += std::ranges::count(stream.calls, trace::NocCallKind::kMulticast, &trace::NocCall::kind);
  }
  std::vector<std::string> caveats;
  const auto add = [&](std::int64_t count, const char* noun, std::string_view text) {
    if (count > 0) caveats.push_back(fmt::format("{}: {}", counted(count, noun), text));
  };
  add(semaphore_waits, "semaphore wait", "not modelled, as the semaphore is not recorded; the recorded time stands");
  add(tagged_barriers, "transaction-id barrier", "not modelled, as the id is not recorded; the recorded time stands");
  add(multicasts, "multicast", "taken as unlinked and without loopback, as neither is recorded");
  add(static_cast<std::int64_t>(recorded.profiler_flushes), "profiler write-out",
      "not modelled, as that traffic is not recorded");
  return caveats;
}

double error_pct(const Result& result, const trace::NocTrace& recorded) {
  return 100 * (static_cast<double>(result.cycles) / static_cast<double>(std::max<Cycle>(recorded.span, 1)) - 1);
}

Json json_of(const Result& result, const trace::NocTrace& recorded, const std::vector<std::string>& arguments) {
  Json json = to_json(result);
  Json links = Json::array();
  for (const BusyLink& link : busiest_links(result, kLinksShown))
    links.push_back({{"name", link.name}, {"utilisation", link.utilisation}});
  json["replay"] = {{"recorded_cycles", recorded.span},
                    {"error_pct", error_pct(result, recorded)},
                    {"busiest_links", links},
                    {"caveats", caveats_of(recorded)},
                    {"args", arguments}};
  return json;
}

std::string text_of(const Result& result, const trace::NocTrace& recorded) {
  std::string text = fmt::format("{} on {}\n\npredicted {} cycles ({:+.1f}%)\nrecorded  {} cycles\nbound     {}: {}\n",
                                 result.outline.description, printable(result.chip), result.cycles,
                                 error_pct(result, recorded), recorded.span, result.bound.name, result.bound.reason);
  text += fmt::format("accuracy  {}\n", result.accuracy.text);
  for (const std::string& caveat : caveats_of(recorded)) text += fmt::format("note      {}\n", caveat);
  text += "\nbusiest links\n";
  for (const BusyLink& link : busiest_links(result, kLinksShown))
    text += fmt::format("  {:>5.1f}%  {}\n", 100 * link.utilisation, link.name);
  return text;
}

void warn_of_keys_that_the_trace_sets(const std::vector<std::string>& overrides) {
  Scenario given;
  for (const std::string& assignment : overrides) given.set(assignment);
  for (const char* key : {"kernel", "calls"}) {
    if (given.values().contains(key))
      print_warning(fmt::format("the replay of a NoC trace does not use the key {}", key));
  }
}

}  // namespace

bool is_noc_trace(const std::string& path) { return has_extension(path, ".json"); }

ExitStatus replay_noc_trace(const ReplayCommand& command) {
  if (!command.until.empty() || !command.core.empty() || !command.dumps.empty()) {
    throw InputError(
        "--until, --core and --dump need a trace of attnsim's own; make one with "
        "`attnsim run chip=wormhole kernel=noc_trace calls=FILE.json --trace F`");
  }
  const trace::NocTrace recorded = trace::load_noc_trace(command.trace);
  const std::vector<std::string> arguments = noc_trace_arguments(command.trace, recorded, command.overrides);
  warn_of_keys_that_the_trace_sets(command.overrides);
  Inputs inputs;
  RunPage page(command.report);
  Simulation simulation(Scenario::from_arguments(arguments), inputs,
                        {.timing_only = true, .print = print_aside, .warn = print_warning});
  const Result result = simulation.run(page.sink());
  if (command.json) {
    print_result(json_text(json_of(result, recorded, arguments)));
  } else {
    print_result(is_failure(result.status) ? summary_text(result) : text_of(result, recorded));
  }
  page.write(simulation, result, inputs);
  return is_failure(result.status) ? kExitProgramFault : kExitOk;
}

}  // namespace attnsim
