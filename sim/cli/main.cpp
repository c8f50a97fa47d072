// The command line: parsing only.
#include <CLI/CLI.hpp>
#include <sstream>

#include "models/common/error.h"
#include "sim/commands/commands.h"

namespace attnsim {
namespace {

using Action = std::function<ExitStatus()>;

/// Makes `action` run the command, if its name is the one given.
template <typename Command>
CLI::App& add_command(CLI::App& app, Action& action, Command& command, const std::string& name,
                      const std::string& summary, const std::string& examples) {
  return *app.add_subcommand(name, summary)->footer("Examples:\n" + examples)->callback([&] {
    action = std::ref(command);
  });
}

void refuse_report(CLI::App& command) {
  command
      .add_option_function<std::string>(
          "--report", [](const std::string& /*path*/) { throw NotModelled("this release has no HTML report"); })
      ->group("");
}

void define(CLI::App& app, Action& action, RunCommand& run) {
  CLI::App& command =
      add_command(app, action, run, "run", "Simulate a scenario: values, cycles and findings",
                  "  attnsim run kv_len=32k page_size=128\n  attnsim run scenario.yaml --trace run.trace");
  command.add_option("arguments", run.arguments, "A scenario file, and key=value overrides");
  command.add_flag("--timing-only", run.timing_only, "Skip the arithmetic; the cycles are the same");
  command.add_flag("--json", run.json, "Print the result as JSON");
  command.add_option("--trace", run.trace, "Record the run in this file");
  command.add_option("--output", run.output, "Write the output to this .npy file");
  command.add_option("--schedules", run.schedules, "Try this many jitter seeds, and show the first that fails")
      ->check(CLI::Range(1, 1'000'000));
  refuse_report(command);
}

void define(CLI::App& app, Action& action, ReplayCommand& replay) {
  CLI::App& command = add_command(app, action, replay, "replay", "Run a trace again, look into it, or try a cure",
                                  "  attnsim replay run.trace --until pop:data --dump '0,0:data[1]'\n"
                                  "  attnsim replay run.trace program.circular_buffers.0.pages=4");
  command.add_option("trace", replay.trace, "A trace, or a NoC trace from tt-metal's profiler (.json)")->required();
  command.add_option("overrides", replay.overrides, "key=value");
  command.add_option("--until", replay.until,
                     "Stop at a cycle, or at an event KIND[:NAME][@x,y][#N], and show the state");
  command.add_option("--core", replay.core, "Show the state of this core (x,y) only");
  command.add_option("--dump", replay.dumps, "Show L1: x,y:NAME, x,y:NAME[PAGE] or x,y:ADDRESS+BYTES")
      ->allow_extra_args(false);
  command.add_flag("--json", replay.json, "Print the result as JSON");
  refuse_report(command);
}

void define(CLI::App& app, Action& action, ExportCommand& exporter) {
  CLI::App& command = add_command(app, action, exporter, "export", "Convert a trace for other tools",
                                  "  attnsim export run.trace --perfetto run.pftrace");
  command.add_option("trace", exporter.trace, "A trace")->required();
  command.add_option("--perfetto", exporter.perfetto, "For ui.perfetto.dev");
  command.add_option("--vcd", exporter.vcd, "Buffer and semaphore levels, for GTKWave");
  command.add_option("--jsonl", exporter.jsonl, "One JSON object for each event");
  command.add_option("--sources", exporter.sources, "Write the kernels' sources into this new folder");
}

void define(CLI::App& app, Action& action, ValidateCommand& validate) {
  CLI::App& command = add_command(app, action, validate, "validate", "Compare the model with measurements on silicon",
                                  "  attnsim validate tests/measured/dram_one_core.csv\n"
                                  "  attnsim validate my_times.csv --json");
  command.add_option("tables", validate.tables, "Published tables, or your own of scenario keys and time_us (.csv)")
      ->required();
  command.add_option("--part", validate.part, "Only the rows open to fitting, or only every third, which is held out")
      ->check(CLI::IsMember({"fit", "held-out"}));
  command.add_option("--jobs", validate.jobs, "Simulations at once; one for each core by default")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--json", validate.json, "Print every row as JSON");
}

void define(CLI::App& app, Action& action, ListCommand& list) {
  CLI::App& command = add_command(app, action, list, "list", "Show the chips, kernels, models, keys or device API",
                                  "  attnsim list keys flash_decode\n  attnsim list chips wormhole > my_chip.yaml");
  command.add_option("topic", list.topic, "chips, kernels, models, keys or api");
  command.add_option("name", list.subject, "A kernel for keys, or a chip for its fields");
}

ExitStatus run_command_line(int argc, char** argv) {
  CLI::App app("attnsim runs attention kernels on modelled Tensix chips, and gives their values and cycles.",
               "attnsim");
  app.set_version_flag("--version", "attnsim " ATTNSIM_VERSION);
  app.require_subcommand(1);
  Action action;
  std::tuple<RunCommand, ReplayCommand, ExportCommand, ValidateCommand, ListCommand> commands;
  std::apply([&](auto&... command) { (define(app, action, command), ...); }, commands);
  app.add_subcommand("sweep")->allow_extras()->group("")->callback(
      [] { throw NotModelled("this release has no sweep command"); });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitOk : kExitBadInput;
  }
  return action();
}

}  // namespace
}  // namespace attnsim

int main(int argc, char** argv) {
  using namespace attnsim;
  ExitStatus status = kExitOk;
  const JobOutcome outcome = guarded([&] {
    status = run_command_line(argc, argv);
    return std::string();
  });
  if (outcome.status == kExitOk) return status;
  const char* label = outcome.status == kExitNotModelled ? "not modelled" : "error";
  // Line by line, so that a compiler's text keeps its layout.
  std::istringstream message(std::string("attnsim: ") + (outcome.status == kExitInternal ? "internal error" : label) +
                             ": " + outcome.text);
  for (std::string line; std::getline(message, line);) print_aside(line);
  return outcome.status;
}
