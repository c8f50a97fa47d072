#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "kernels/plan/files.h"
#include "models/common/error.h"
#include "models/common/text.h"
#include "sim/commands/commands.h"
#include "sim/progress.h"
#include "sim/replay/dump_text.h"
#include "sim/replay/moment.h"
#include "sim/replay/noc_replay.h"
#include "sim/replay/recorded_run.h"
#include "sim/replay/recording.h"
#include "sim/report/run_page.h"
#include "traces/event_hash.h"
#include "traces/tee.h"

namespace attnsim {
namespace {

/// Hashes the first events, so that a trace that was cut short or a run that was stopped can be verified too.
class PrefixHash final : public trace::EventSink {
 public:
  explicit PrefixHash(std::uint64_t limit) : limit_(limit) {}

  void record(const trace::Event& event) override {
    if (count_++ < limit_) hash_.record(event);
  }
  std::uint64_t count() const { return count_; }
  std::uint64_t value() const { return hash_.value(); }

 private:
  std::uint64_t limit_;
  std::uint64_t count_ = 0;
  trace::EventHash hash_;
};

bool matches(const PrefixHash& live, const trace::TraceReader& trace, bool stopped) {
  if (trace.complete() && !stopped) return live.count() == trace.event_count() && live.value() == trace.event_hash();
  PrefixHash recorded(live.count());
  trace.play(recorded);
  return live.value() == recorded.value();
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
    request_ = {.timing_only = manifest_.timing_only, .print = print_aside};
    if (command.until.empty()) return;
    if (is_changed() && !parse_integer(command.until))
      throw InputError("with overrides the recorded events no longer apply; give --until a cycle");
    request_.stop_at = cycle_of_moment(command.until, trace_);
  }

  ExitStatus run() {
    PrefixHash hash(trace_.event_count());
    std::optional<Result> result;
    const auto simulate = [&] {
      Scenario scenario = recorded_scenario(trace_);
      for (const std::string& assignment : command_.overrides) scenario.set(assignment);
      inputs_.emplace(trace_.attachments(), scenario.overriding_paths());
      simulation_.emplace(scenario, *inputs_, request_);
      trace::Tee sinks = {is_changed() ? nullptr : &hash, page_.sink()};
      const RunWatch watch;
      result = simulation_->run(sinks.if_needed());
      return std::string();
    };
    if (is_changed()) {
      simulate();
      return report(*result, nullptr, "a new run of the recorded program, with the overrides");
    }
    const JobOutcome outcome = guarded(simulate);
    if (!result) return report_recorded("it cannot be run again: " + outcome.text);
    if (matches(hash, trace_, !command_.until.empty())) {
      return report(*result, true,
                    fmt::format("verified: {} events equal the recorded ones (hash {:016x}){}",
                                std::min(hash.count(), trace_.event_count()), hash.value(), past_the_cut(*result)));
    }
    const std::string why =
        fmt::format("attnsim {} runs it differently from {}, which recorded it", ATTNSIM_VERSION, manifest_.version);
    return shows_state() ? report(*result, false, why + "; the state above is that of the new run")
                         : report_recorded(why);
  }

 private:
  bool is_changed() const { return !command_.overrides.empty(); }
  bool shows_state() const { return !command_.until.empty() || !command_.core.empty() || !command_.dumps.empty(); }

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
      if (json["state"]["processors"].empty())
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
  std::optional<Inputs> inputs_;
  std::optional<Simulation> simulation_;
};

}  // namespace

ExitStatus ReplayCommand::operator()() const {
  check_outputs({report}, {trace});
  return is_noc_trace(trace) ? replay_noc_trace(*this) : Replay(*this).run();
}

}  // namespace attnsim
