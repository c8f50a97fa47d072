#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files/output_file.h"
#include "base/process/interrupts.h"
#include "sim/cli/commands/commands.h"
#include "sim/cli/output_kind.h"
#include "sim/jobs/progress.h"
#include "sim/jobs/workers.h"
#include "sim/replay/recording.h"
#include "sim/result/report/run_page.h"

namespace attnsim {
namespace {

Scenario with_jitter(Scenario scenario, std::uint64_t seed) {
  scenario.set(fmt::format("jitter={}", seed));
  return scenario;
}

struct Search {
  std::uint64_t first_seed = 0;
  std::uint64_t tried = 0;
  std::optional<std::uint64_t> failing_seed;

  std::string text() const {
    if (failing_seed)
      return fmt::format("\nschedule {} is the first to fail, and is the one above: rerun it with jitter={}\n", tried,
                         *failing_seed);
    return fmt::format("\nall {} schedules pass (jitter={} to {})\n", tried, first_seed, first_seed + tried - 1);
  }
};

/// Runs the scenario with `count` jitter seeds, counting up from its own, until one fails.
Search search_schedules(const Scenario& scenario, unsigned count, bool timing_only) {
  Search search = {Settings(scenario.values(), general_keys()).integer_at_most("jitter", INT64_MAX - count)};
  const auto try_seed = [&](std::size_t index) {
    Inputs inputs;
    const Status status =
        Simulation(with_jitter(scenario, search.first_seed + index), inputs, {.timing_only = timing_only}).run().status;
    return std::string(is_failure(status) ? name_of(status) : "");
  };
  const InterruptGuard guard;
  ProgressBar bar("schedules", count);
  run_jobs(count, 0, try_seed, [&](std::size_t index, const JobOutcome& outcome) {
    bar.update(++search.tried);
    if (outcome.status != kExitOk || !outcome.text.empty()) search.failing_seed = search.first_seed + index;
    return !search.failing_seed;
  });
  return search;
}

}  // namespace

ExitStatus RunCommand::operator()() const {
  if (timing_only && !output.empty()) throw InputError("--output needs the values that --timing-only skips");
  Scenario scenario = Scenario::from_arguments(arguments);
  check_outputs({trace, output, report}, scenario.paths());
  check_may_replace(trace, OutputKind::kTrace);
  check_may_replace(output, OutputKind::kArray);
  RunPage page(report);
  std::optional<Search> search;
  if (schedules > 0) search = search_schedules(scenario, schedules, timing_only);
  if (search && search->failing_seed) scenario = with_jitter(scenario, *search->failing_seed);

  Inputs inputs;
  Simulation simulation(scenario, inputs, {.timing_only = timing_only, .print = print_aside, .warn = print_warning});
  check_outputs({trace, output, report}, inputs.disk_paths());
  const Result result = [&] {
    const RunWatch watch;
    try {
      if (trace.empty()) return simulation.run(page.sink());
      print_aside(fmt::format("attnsim: {} holds {}", trace, recorded_contents_text(inputs)));
      return run_recorded(simulation, scenario, inputs, trace, page.sink());
    } catch (const Interrupted&) {
      throw Interrupted(trace.empty() ? ""
                                      : fmt::format("{} holds the run up to cycle {}", trace, Heartbeat::cycle.load()));
    }
  }();
  if (json) {
    Json all = to_json(result);
    if (search)
      all["schedules"] = {{"tried", search->tried},
                          {"first_failing_seed", search->failing_seed ? Json(*search->failing_seed) : Json()}};
    print_result(json_text(all));
  } else {
    print_result(summary_text(result) + (search ? search->text() : ""));
  }

  page.write(simulation, result, inputs);
  if (!output.empty() && result.status == Status::kDeadlock) {
    print_aside("attnsim: the run hung, so " + output + " is not written");
  } else if (!output.empty()) {
    const std::optional<Array> array = simulation.machine().output();
    if (!array) throw InputError("--output needs a kernel with an output that is checked, as by `expect`");
    write_file(output, to_npy(*array));
  }
  return is_failure(result.status) ? kExitProgramFault : kExitOk;
}

}  // namespace attnsim
