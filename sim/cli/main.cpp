// The command line: parsing only.
#include <CLI/CLI.hpp>
#include <csignal>
#include <sstream>

#include "base/process/interrupts.h"
#include "sim/cli/commands/commands.h"
#include "sim/cli/commands/completion.h"
#include "sim/cli/huge_pages.h"
#include "sim/jobs/progress.h"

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

Syntax syntax_of(const CLI::App& app) {
  Syntax syntax;
  for (const CLI::App* command : app.get_subcommands({})) {
    for (const CLI::Option* option : command->get_options()) {
      if (option->nonpositional() && !option->get_group().empty())
        syntax[command->get_name()][option->get_name()] = option->get_items_expected_max() > 0;
    }
  }
  return syntax;
}

void add_report(CLI::App& command, std::string& path) {
  command.add_option("--report", path, "Write a report that opens in a browser")->type_name("F.html");
}

void define(CLI::App& app, Action& action, RunCommand& run) {
  CLI::App& command =
      add_command(app, action, run, "run", "Simulate a scenario: values, cycles and findings",
                  "  attnsim run kv_len=32k page_size=128\n  attnsim run scenario.yaml --trace run.trace");
  command.add_option("arguments", run.arguments, "A scenario file, and key=value overrides; see `attnsim list keys`");
  command.add_flag("--timing-only", run.timing_only, "Skip the arithmetic; the cycles are the same");
  command.add_flag("--json", run.json, "Print the result as JSON");
  command.add_option("--trace", run.trace, "Record the run in this file");
  command.add_option("--output", run.output, "Write the output to this .npy file");
  command.add_option("--schedules", run.schedules, "Try this many jitter seeds, and show the first that fails")
      ->check(CLI::Range(1, 1'000'000));
  add_report(command, run.report);
}

void define(CLI::App& app, Action& action, SweepCommand& sweep) {
  CLI::App& command = add_command(
      app, action, sweep, "sweep", "Simulate many points, and name the best",
      "  attnsim sweep --vary 'block_tiles=1..32*2' --vary page_size=0,32,128 --out blocks.csv --timing-only\n"
      "  attnsim sweep scenario.yaml --points shapes.csv --vary chip.dram_banks=4,8 --out banks.csv --resume\n"
      "  attnsim sweep --vary 'kv_len=1k..1m*2' --out long.csv --slurm --sbatch=--partition=short");
  command.add_option("arguments", sweep.arguments, "A scenario file, and key=value overrides");
  command.add_option("--vary", sweep.varied, "key=a,b,c, where a value may be a range: 1..8, 0..96+32, 16..1k*2")
      ->allow_extra_args(false);
  command.add_option("--points", sweep.points, "A CSV file of points, whose header names keys");
  command.add_option("--allow-kernel", sweep.allowed_kernels, "A GPU kernel file that the points may run as host code")
      ->allow_extra_args(false);
  command.add_option("--out", sweep.out, "The CSV file to write")->required();
  command.add_flag("--timing-only", sweep.timing_only, "Skip the arithmetic, and then run the winners with values");
  command.add_flag("--no-rerun", sweep.no_rerun, "Do not run the winners with values");
  command.add_option("--jobs", sweep.jobs, "Points at once; by default as many as cores and memory allow")
      ->check(CLI::Range(1, 1024));
  command.add_option("--timeout", sweep.timeout, "Give up on a point after this many seconds")
      ->check(CLI::Range(1, 10'000'000));
  command.add_flag("--resume", sweep.resume, "Go on with the file of this same sweep");
  command.add_flag("--overwrite", sweep.overwrite, "Replace the table of an earlier sweep")->excludes("--resume");
  command.add_flag("--json", sweep.json, "Print the summary as JSON");
  add_report(command, sweep.report);
  command.add_flag("--slurm", sweep.slurm, "Run the points as a Slurm job array, with --jobs cores for each task");
  command.add_option("--sbatch", sweep.sbatch, "An option for sbatch; may be repeated")
      ->allow_extra_args(false)
      ->needs("--slurm");
  command.add_option("--task-points", sweep.task_points, "Points in each task of the array")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str()
      ->needs("--slurm");
  command.add_option("--slurm-task", sweep.slurm_task)->group("");
}

void define(CLI::App& app, Action& action, DiffCommand& diff) {
  CLI::App& command = add_command(app, action, diff, "diff", "Show what changed between two runs",
                                  "  attnsim run --json > a.json; attnsim run kv_read=tile --json > b.json\n"
                                  "  attnsim diff a.json b.json");
  command.add_option("a", diff.a, "A result of run --json, or a trace")->required();
  command.add_option("b", diff.b, "Another")->required();
  command.add_flag("--json", diff.json, "Print every figure as JSON");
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
  add_report(command, replay.report);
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
  command
      .add_option("--allow-kernel", validate.allowed_kernels, "A GPU kernel file that the rows may run as host code")
      ->allow_extra_args(false);
  command.add_option("--part", validate.part, "Only the rows open to fitting, or only every third, which is held out")
      ->check(CLI::IsMember({"fit", "held-out"}));
  command.add_option("--jobs", validate.jobs, "Simulations at once; one for each core by default")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--json", validate.json, "Print every row as JSON");
  add_report(command, validate.report);
}

void define(CLI::App& app, Action& action, ListCommand& list) {
  CLI::App& command = add_command(app, action, list, "list", "Show the chips, kernels, models, keys or device API",
                                  "  attnsim list keys flash_decode\n  attnsim list chips wormhole > my_chip.yaml");
  command.add_option("topic", list.topic, "chips, kernels, models, keys or api");
  command.add_option("name", list.subject, "A kernel for keys, or a chip for its fields");
  command.add_flag("--markdown", list.markdown, "Print the keys of all kernels as the manual's page");
}

void define(CLI::App& app, Action& action, InitCommand& init) {
  CLI::App& command = add_command(app, action, init, "init", "Write a scenario or a kernel to start from",
                                  "  attnsim init scenario decode.yaml kernel=flash_decode\n"
                                  "  attnsim init kernel my_kernel\n"
                                  "  attnsim init kernel my_gpu_kernel chip=h100");
  command.add_option("what", init.what, "scenario, the default, or kernel");
  command.add_option("arguments", init.arguments,
                     "The file or folder to make, and key=value (for a kernel, only chip)");
}

void define_completion(CLI::App& app, Action& action) {
  CLI::App* command = app.add_subcommand("completion", "Print the script that completes commands, keys and values");
  command->footer("Examples:\n  source <(attnsim completion bash)");
  const CLI::Option* shell =
      command->add_option("shell", "bash, the default, or zsh")->check(CLI::IsMember({"bash", "zsh"}));
  const CLI::Option* line = command->add_option("--line")->group("");
  command->callback([&app, &action, shell, line] {
    action = [&app, shell, line] {
      print_result(line->empty() ? completion_script(shell->as<std::string>())
                                 : completions(syntax_of(app), line->as<std::string>()));
      return kExitOk;
    };
  });
}

ExitStatus run_command_line(int argc, char** argv) {
  CLI::App app("attnsim runs attention kernels on modelled Tensix chips and GPUs, and gives their values and cycles.",
               "attnsim");
  app.set_version_flag("--version", "attnsim " ATTNSIM_VERSION);
  app.require_subcommand(1);
  app.footer("Examples:\n  attnsim run\n  attnsim sweep --help");
  Action action;
  std::tuple<RunCommand, SweepCommand, DiffCommand, ReplayCommand, ExportCommand, ValidateCommand, ListCommand,
             InitCommand>
      commands;
  std::apply([&](auto&... command) { (define(app, action, command), ...); }, commands);
  define_completion(app, action);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitOk : kExitBadInput;
  }
  return action();
}

}  // namespace
}  // namespace attnsim

int main(int argc, char** argv) try {
  using namespace attnsim;
  prefer_huge_pages();
  // A write past the limit on file size then fails as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  ExitStatus status = kExitOk;
  const JobOutcome outcome = attempted([&] { status = run_command_line(argc, argv); });
  if (outcome.status == kExitOk) return status;
  const char* label = outcome.status == kExitNotModelled ? "not modelled" : "error";
  // Line by line, so that a compiler's text keeps its layout.
  std::istringstream message(std::string("attnsim: ") + (outcome.status == kExitInternal ? "internal error" : label) +
                             ": " + outcome.text);
  for (std::string line; std::getline(message, line);) print_aside(line);
  return outcome.status;
} catch (const attnsim::Interrupted& interrupted) {
  const std::string kept = interrupted.what();
  attnsim::print_aside("attnsim: interrupted" + (kept.empty() ? "" : ": " + kept));
  attnsim::exit_as_interrupted();
}
