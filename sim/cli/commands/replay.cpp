#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/cli/commands/commands.h"
#include "sim/cli/commands/noc_replay.h"
#include "sim/jobs/progress.h"
#include "sim/jobs/workers.h"
#include "sim/replay/dump_text.h"
#include "sim/replay/migration.h"
#include "sim/replay/moment.h"
#include "sim/replay/recorded_run.h"
#include "sim/replay/recording.h"
#include "sim/replay/verifier.h"
#include "sim/result/report/run_page.h"
#include "traces/events/tee.h"

namespace attnsim {
namespace {

void warn_of_emptied_chip_fields(const std::map<std::string, std::string>& recorded,
                                 const std::map<std::string, std::string>& changed) {
  if (!changed.contains("chip") || !recorded.contains("chip") || changed.at("chip") != recorded.at("chip")) return;
  for (const auto& entry : recorded) {
    if (!entry.first.starts_with("chip.") || changed.contains(entry.first)) continue;
    print_warning(fmt::format("{} stays {}, as the trace's chip has it; give a value, or name the chip too",
                              entry.first, entry.second));
  }
}

class Replay {
 public:
  explicit Replay(const ReplayCommand& command)
      : command_(command), trace_(command.trace), manifest_(Manifest::of(trace_)), page_(command.report) {
    if (!trace_.complete() && trace_.event_count() == 0)
      throw InputError(command.trace + " was cut short before its first event");
    if (!trace_.complete()) {
      print_aside(fmt::format("attnsim: {} was cut short; it has {} events, up to cycle {}", command.trace,
                              trace_.event_count(), trace_.last_cycle()));
    }
    request_ = {.timing_only = manifest_.timing_only, .print = print_aside, .warn = print_warning};
    if (!command.until.empty()) request_.stop_at = stop_cycle();
  }

  ExitStatus run() {
    std::optional<Verifier> verifier;
    std::optional<Result> result;
    const auto simulate = [&] {
      const Simulation& simulation = plan();
      if (!is_changed()) verifier.emplace(trace_, simulation.machine().catalog());
      trace::Tee sinks = {verifier ? &*verifier : nullptr, page_.sink()};
      const RunWatch watch;
      result = simulation.run(sinks.if_needed());
    };
    if (is_changed()) {
      simulate();
      return report(*result, nullptr, "a new run of the recorded program, with the overrides");
    }
    const JobOutcome outcome = attempted(simulate);
    if (!result || !verifier) return report_recorded("it cannot be run again: " + outcome.text);
    if (const std::optional<std::string> verdict = verifier->verdict(!command_.until.empty()))
      return report(*result, true, *verdict + past_the_cut(*result));
    const std::string why =
        fmt::format("this attnsim runs it differently from the build of {} that recorded it", manifest_.version);
    return shows_state() ? report(*result, false, why + "; the state above is that of the new run")
                         : report_recorded(why);
  }

 private:
  bool is_changed() const { return !command_.overrides.empty(); }
  bool shows_state() const { return !command_.until.empty() || !command_.core.empty() || !command_.dumps.empty(); }

  const Simulation& plan() {
    Scenario scenario = migrated_scenario(trace_);
    const std::map<std::string, std::string> recorded = scenario.values();
    for (const std::string& assignment : command_.overrides) scenario.set(assignment);
    if (request_.warn) warn_of_emptied_chip_fields(recorded, scenario.values());
    migrated_ = migrated_inputs(trace_);
    Inputs& inputs = inputs_.emplace(migrated_ ? *migrated_ : trace_.attachments(), scenario.overriding_paths());
    return simulation_.emplace(scenario, inputs, request_);
  }

  Cycle stop_cycle() {
    const std::string& moment = command_.until;
    if (parse_integer(moment)) return integer_within(moment, 0, INT64_MAX, "--until");
    if (!is_changed()) return cycle_of_moment(moment, trace_, [&](trace::EventSink& sink) { trace_.play(sink); });
    // The recorded events no longer apply, so a first run looks for the moment.
    const JobOutcome found = run_job([&] {
      request_.print = request_.warn = nullptr;
      const Simulation& simulation = plan();
      return std::to_string(cycle_of_moment(moment, simulation.machine().catalog(),
                                            [&](trace::EventSink& sink) { simulation.run(&sink); }));
    });
    if (found.status == kExitBadInput) throw InputError(found.text);
    if (found.status == kExitNotModelled) throw NotModelled(found.text);
    if (found.status != kExitOk) throw std::runtime_error(found.text);
    return std::stoull(found.text);
  }

  std::string past_the_cut(const Result& result) const {
    if (trace_.complete() || result.cycles <= trace_.last_cycle()) return "";
    return fmt::format("; the recording ends at cycle {}, and the rest is a new run", trace_.last_cycle());
  }

  Json replay_json(const Json& verified, const std::string& note) const {
    return {{"verified", verified},
            {"complete", trace_.complete()},
            {"recorded_by", manifest_.version},
            {"recorded_cycles", recorded_result(trace_).value("cycles", Json(trace_.last_cycle()))},
            {"note", note}};
  }

  ExitStatus report(const Result& result, const Json& verified, const std::string& note) {
    Json json = to_json(result);
    std::string text = summary_text(result);
    if (!command_.until.empty() || !command_.core.empty()) {
      json["state"] = simulation_->machine().snapshot(command_.core);
      if (!command_.core.empty() && json["state"]["processors"].empty())
        throw InputError(fmt::format("--core: no kernel runs on core '{}'", command_.core));
      text += simulation_->machine().snapshot_text(json["state"]);
    }
    for (const std::string& request : command_.dumps)
      text += dump_text(json["dumps"].emplace_back(simulation_->machine().dump(request)));
    json["replay"] = replay_json(verified, note);
    print_result(command_.json ? json_text(json) : fmt::format("{}\nreplay    {}\n", text, printable(note)));
    if (simulation_ && inputs_) page_.write(*simulation_, result, *inputs_);
    return is_failure(result.status) ? kExitProgramFault : kExitOk;
  }

  ExitStatus report_recorded(const std::string& why) const {
    if (shows_state()) throw InputError("the chip's state needs the trace's program, but " + why);
    const RecordedRun run(trace_);
    const std::string note = "explained from the recorded events, since " + why;
    Json json = run.to_json();
    json["replay"] = replay_json(false, note);
    print_result(command_.json ? json_text(json) : fmt::format("{}\nreplay    {}\n", run.text(), printable(note)));
    page_.write_recorded(trace_, json);
    return run.failed() ? kExitProgramFault : kExitOk;
  }

  const ReplayCommand& command_;
  trace::TraceReader trace_;
  Manifest manifest_;
  RunPage page_;
  RunRequest request_;
  std::optional<Inputs::Archive> migrated_;
  std::optional<Inputs> inputs_;
  std::optional<Simulation> simulation_;
};

}  // namespace

ExitStatus ReplayCommand::operator()() const {
  return is_noc_trace(trace) ? replay_noc_trace(*this) : Replay(*this).run();
}

}  // namespace attnsim
