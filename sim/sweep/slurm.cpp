#include "sim/sweep/slurm.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "base/arithmetic.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files/files.h"
#include "base/files/output_file.h"
#include "base/process/interrupts.h"
#include "base/process/process.h"
#include "base/text/shell_words.h"
#include "base/text/text.h"
#include "sim/jobs/progress.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Slurm's default MaxArraySize.
constexpr std::size_t kMostTasks = 1000;

CommandOutcome run_slurm_tool(std::vector<std::string> arguments) {
  Command command = {.arguments = std::move(arguments), .folder = ".", .time_limit = 300s};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    // These filter what squeue lists and what scancel stops, and so could hide our own tasks.
    const std::string_view setting = *variable;
    if (!setting.starts_with("SQUEUE_") && !setting.starts_with("SCANCEL_")) command.environment.emplace_back(setting);
  }
  return run_command(command);
}

fs::path folder_of(const std::string& table_path) { return fs::canonical(table_path) += ".slurm"; }
fs::path journal_of(const fs::path& folder, std::size_t task) { return folder / fmt::format("{}.rows", task); }

/// Sorted numbers in sbatch's form for an array, such as "0-5,7".
std::string ranges_text(const std::vector<std::size_t>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return fmt::to_string(fmt::join(ranges, ","));
}

void sleep_unless_interrupted(std::chrono::milliseconds time) {
  for (; time > 0ms; time -= 100ms) {
    Heartbeat::stop_if_asked();
    std::this_thread::sleep_for(100ms);
  }
}

/// Pauses that grow longer, so that a long job does not burden the controller.
class Backoff {
 public:
  void pause() {
    sleep_unless_interrupted(interval_);
    interval_ = std::min<std::chrono::milliseconds>(interval_ * 11 / 10, 30s);
  }

 private:
  std::chrono::milliseconds interval_ = 1s;
};

class JobArray {
 public:
  JobArray(const PointRunner& runner, TableFile& table, const SlurmOptions& options)
      : runner_(runner),
        sweep_(runner.sweep),
        table_(table),
        options_(options),
        folder_(folder_of(table.path())),
        name_("attnsim-" + digest_of(folder_.string()).substr(0, 12)),
        task_points_(std::max(options.task_points, ceil_div(sweep_.size(), kMostTasks))),
        tallies_(ceil_div(sweep_.size(), task_points_)) {
    check_slurm_is_installed();
    claim_folder();
  }

  void run() {
    // An earlier process may have been killed, and have left its array running.
    if (is_queued()) {
      runner_.say("attnsim: waiting for the tasks of job " + name_ + ", which are still queued");
      for (Backoff backoff; is_queued();) backoff.pause();
    }
    take_over_journals();
    merge();
    if (finished() < sweep_.size()) {
      submit();
      wait();
    }
    if (finished() < sweep_.size()) {
      throw InputError(
          fmt::format("Slurm's tasks have ended, and {} still lack rows. Their logs are in {}; --resume "
                      "submits what is missing",
                      counted(sweep_.size() - finished(), "point"), folder_.string()));
    }
    std::error_code error;
    fs::remove_all(folder_, error);
  }

  void cancel() const {
    // Hide the interrupt for now, or it would stop scancel too.
    const int signal = Heartbeat::signal.exchange(0);
    run_slurm_tool(about_our_job({"scancel", "--user", std::to_string(getuid())}));
    Heartbeat::signal = signal;
  }

 private:
  /// What a task's journal held when it was last read.
  struct Tally {
    std::uintmax_t bytes = 0;
    std::size_t rows = 0;
  };

  /// Makes the tasks' folder, or refuses one of the user's own, since it is removed in the end.
  void claim_folder() const {
    std::error_code error;
    fs::create_directory(folder_, error);
    if (fs::is_directory(folder_, error) && (fs::is_empty(folder_, error) || fs::exists(script_path(), error))) return;
    throw InputError(fmt::format("cannot use '{}' for Slurm's tasks: it is not a sweep's folder", folder_.string()));
  }

  fs::path script_path() const { return folder_ / "task.sh"; }
  /// What sbatch last printed: the job's number, and after a semicolon its cluster if it is not this one.
  fs::path job_path() const { return folder_ / "job"; }

  std::vector<std::string> about_our_job(std::vector<std::string> words) const {
    words.insert(words.end(), {"--name", name_});
    const std::string job = contents_of(job_path()).value_or("");
    const std::size_t cluster = job.rfind(';');
    if (cluster != std::string::npos && job.find('\n', cluster) == std::string::npos)
      words.push_back("--clusters=" + job.substr(cluster + 1));
    return words;
  }

  std::size_t end_of(std::size_t task) const { return std::min((task + 1) * task_points_, sweep_.size()); }
  std::size_t first_open(std::size_t task) const { return std::max(task * task_points_, table_.in_order()); }

  std::size_t missing(std::size_t task) const {
    const std::size_t open = end_of(task) - std::min(first_open(task), end_of(task));
    return open - std::min(open, tallies_[task].rows);
  }

  std::size_t finished() const {
    std::size_t count = sweep_.size();
    for (std::size_t task = 0; task < tallies_.size(); ++task) count -= missing(task);
    return count;
  }

  /// Moves what earlier tasks have left into the table, but for rows to be tried again and rows of another fingerprint.
  /// Then gives the rows that wait to the new journals, so that no task runs their points again.
  void take_over_journals() const {
    std::vector<fs::path> journals;
    std::ranges::copy_if(fs::directory_iterator(folder_), std::back_inserter(journals),
                         [](const fs::path& path) { return path.extension() == ".rows"; });
    // In the order of their tasks, so that few rows have to wait.
    std::ranges::sort(journals, {}, [](const fs::path& path) { return parse_integer(path.stem().string()); });
    for (const fs::path& journal : journals) {
      table_.old_rows().take_from_journal(journal);
      for (const auto& [point, row] : Journal::rows_in(journal, sweep_, table_.in_order())) {
        if (!row.deserves_retry(runner_.limits.seconds)) table_.add(row);
      }
      fs::remove(journal);
    }
    table_.old_rows().announce(runner_.say);
    write_file(script_path(), script());
    for (auto row = table_.waiting().begin(); row != table_.waiting().end();) {
      const std::size_t task = row->first / task_points_;
      const Journal journal(journal_of(folder_, task));
      for (; row != table_.waiting().end() && row->first < end_of(task); ++row) journal.add(row->second);
    }
  }

  /// Rows stay in their journal until their turn, so that memory does not grow with the sweep.
  void merge() {
    for (std::size_t task = table_.in_order() / task_points_; task < tallies_.size(); ++task) {
      std::error_code error;
      const std::uintmax_t bytes = fs::file_size(journal_of(folder_, task), error);
      const bool is_due = task * task_points_ <= table_.in_order();
      if (error || (!is_due && bytes == tallies_[task].bytes)) continue;
      auto rows = Journal::rows_in(journal_of(folder_, task), sweep_, first_open(task));
      while (rows.contains(table_.in_order())) table_.add(rows.at(table_.in_order()));
      std::erase_if(rows, [&](const auto& entry) { return entry.first < table_.in_order(); });
      tallies_[task] = {bytes, rows.size()};
    }
  }

  bool is_queued() const {
    // A busy controller may fail to answer. Without --all, squeue leaves out hidden partitions.
    constexpr int kTries = 5;
    for (int tried = 1;; ++tried) {
      const CommandOutcome queue =
          run_slurm_tool(about_our_job({"squeue", "--noheader", "--all", "--me", "--format=%j"}));
      if (queue.succeeded) return queue.output.find(name_) != std::string::npos;
      if (tried == kTries) throw InputError(fmt::format("squeue failed: {}", trimmed(queue.output)));
      sleep_unless_interrupted(1s * tried);
    }
  }

  void wait() {
    ProgressBar bar("points", sweep_.size(), finished());
    bool queued = true;
    for (Backoff backoff; queued && finished() < sweep_.size();) {
      backoff.pause();
      queued = is_queued();
      merge();
      bar.update(finished());
    }
  }

  std::string script() const {
    const SweepRequest& request = sweep_.request();
    std::vector<std::string> words = {fs::read_symlink("/proc/self/exe"), "sweep"};
    words.insert(words.end(), request.arguments.begin(), request.arguments.end());
    for (const std::string& varied : request.varied) words.push_back("--vary=" + varied);
    if (!request.points.empty()) words.push_back("--points=" + request.points);
    for (const std::string& kernel : request.allowed_kernels) words.push_back("--allow-kernel=" + kernel);
    if (request.timing_only) words.emplace_back("--timing-only");
    if (runner_.limits.seconds != 0) words.push_back(fmt::format("--timeout={}", runner_.limits.seconds));
    words.push_back(fmt::format("--jobs={}", cores_per_task()));
    words.push_back("--out=" + table_.path());
    return fmt::format("#!/bin/sh\ncd {} && exec {} --slurm-task={}:{}:{}:$SLURM_ARRAY_TASK_ID\n",
                       shell_words({fs::current_path()}), shell_words(words), sweep_.id(), table_.in_order(),
                       task_points_);
  }

  unsigned cores_per_task() const { return std::max(runner_.limits.workers, 1U); }

  void submit() const {
    std::vector<std::size_t> tasks;
    for (std::size_t task = 0; task < tallies_.size(); ++task) {
      if (missing(task) != 0) tasks.push_back(task);
    }
    std::string logs;
    for (const char letter : folder_.string()) logs.append(letter == '%' ? 2 : 1, letter);
    std::vector<std::string> words = {"sbatch", fmt::format("--cpus-per-task={}", cores_per_task())};
    words.insert(words.end(), options_.sbatch.begin(), options_.sbatch.end());
    words.insert(words.end(), {"--parsable", "--job-name=" + name_, "--array=" + ranges_text(tasks),
                               "--output=" + logs + "/%a.log", script_path()});
    const CommandOutcome submitted = run_slurm_tool(words);
    if (!submitted.succeeded) throw InputError(fmt::format("sbatch failed: {}", trimmed(submitted.output)));
    write_file(job_path(), trimmed(submitted.output));
    runner_.say(fmt::format("attnsim: submitted {} in {} as Slurm job {}", counted(sweep_.size() - finished(), "point"),
                            counted(std::ssize(tasks), "task"), trimmed(submitted.output)));
  }

  const PointRunner& runner_;
  const Sweep& sweep_;
  TableFile& table_;
  const SlurmOptions& options_;
  fs::path folder_;
  std::string name_;  ///< The job's name. It omits the fingerprint, so that an older array is found too.
  std::size_t task_points_;
  std::vector<Tally> tallies_;
};

}  // namespace

void check_slurm_is_installed() {
  if (!find_program("sbatch")) throw InputError("--slurm needs sbatch, which is not on the PATH");
}

void run_on_slurm(const PointRunner& runner, TableFile& table, const SlurmOptions& options) {
  JobArray array(runner, table, options);
  try {
    array.run();
  } catch (const Interrupted&) {
    array.cancel();
    throw;
  }
}

void run_slurm_task(const PointRunner& runner, const std::string& table_path, const std::string& task) {
  const Sweep& sweep = runner.sweep;
  const std::vector<std::string> fields = split(task, ":");
  if (fields.size() != 4 || fields[0] != sweep.id())
    throw InputError("the sweep's files, or attnsim itself, have changed since it was submitted");
  const auto field = [&](std::size_t i) -> std::size_t {
    return integer_within(fields[i], 0, kMostSweepPoints, "--slurm-task");
  };
  const std::size_t end = std::min((field(3) + 1) * field(2), sweep.size());
  std::size_t point = std::max(field(1), field(3) * field(2));
  const fs::path path = journal_of(folder_of(table_path), field(3));
  const std::map<std::size_t, SweepRow> done = Journal::rows_in(path, sweep, point);
  const Journal journal(path);
  const auto next = [&] {
    while (done.contains(point)) ++point;
    return point < end ? std::optional(point++) : std::nullopt;
  };
  runner.run(next, [&](const SweepRow& row) { journal.add(row); });
}

}  // namespace attnsim
