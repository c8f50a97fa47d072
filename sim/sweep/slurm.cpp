#include "sim/sweep/slurm.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "kernels/plan/files.h"
#include "kernels/plan/output_file.h"
#include "kernels/toolchain/digest.h"
#include "kernels/toolchain/process.h"
#include "models/common/arithmetic.h"
#include "models/common/error.h"
#include "models/common/heartbeat.h"
#include "models/common/text.h"
#include "sim/progress.h"
#include "sim/shell_words.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Slurm's default MaxArraySize.
constexpr std::size_t kMostTasks = 1000;

std::string on_path(const std::string& program) {
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "", ":")) {
    const fs::path path = fs::path(folder) / program;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  throw InputError(fmt::format("--slurm needs {}, which is not on the PATH", program));
}

CommandOutcome run_slurm_tool(std::vector<std::string> arguments) {
  arguments.front() = on_path(arguments.front());
  Command command = {.arguments = std::move(arguments), .folder = ".", .time_limit = 300s};
  for (char** variable = environ; *variable != nullptr; ++variable) command.environment.emplace_back(*variable);
  return run_command(command);
}

fs::path folder_of(const std::string& table_path) { return fs::absolute(table_path + ".slurm").lexically_normal(); }
fs::path journal_of(const fs::path& folder, std::size_t task) { return folder / fmt::format("{}.rows", task); }

std::map<std::size_t, SweepRow> settled_rows(const fs::path& journal, const PointRunner& runner, std::size_t first) {
  std::map<std::size_t, SweepRow> rows = Journal::rows_in(journal, runner.sweep, first);
  std::erase_if(rows, [&](const auto& entry) { return entry.second.deserves_retry(runner.limits.seconds); });
  return rows;
}

/// "0-5,7"
std::string ranges_text(const std::vector<std::size_t>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return fmt::to_string(fmt::join(ranges, ","));
}

class JobArray {
 public:
  JobArray(const PointRunner& runner, TableFile& table, const SlurmOptions& options)
      : runner_(runner),
        sweep_(runner.sweep),
        table_(table),
        options_(options),
        folder_(folder_of(table.path())),
        name_("attnsim-" + Digest().add(sweep_.id(), folder_.string()).hex().substr(0, 12)) {
    check_slurm_is_installed();
    task_points_ = settled_task_points();
    tallies_.resize(ceil_div(sweep_.size(), task_points_));
  }

  void run() {
    // An earlier process may have been killed, and have left its array running.
    if (is_queued()) {
      runner_.warn("attnsim: waiting for the tasks of job " + name_ + ", which are still queued");
      wait();
    }
    hand_over_waiting_rows();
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

  void cancel() const { run_slurm_tool({"scancel", "--user", std::to_string(getuid()), "--name", name_}); }

 private:
  /// What a task's journal held when it was last read.
  struct Tally {
    std::uintmax_t bytes = 0;
    std::size_t rows = 0;
  };

  /// The first submission fixes it, since the journals are named by task.
  std::size_t settled_task_points() const {
    const fs::path path = folder_ / (sweep_.id() + ".task_points");
    std::error_code error;
    if (fs::exists(path, error)) return integer_within(read_file(path), 1, kMostSweepPoints, path.string());
    const std::size_t points = std::max(options_.task_points, ceil_div(sweep_.size(), kMostTasks));
    fs::create_directory(folder_, error);
    OutputFile file(path);
    file.stream() << points << '\n';
    file.commit();
    return points;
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

  /// So that no task runs their points again.
  void hand_over_waiting_rows() const {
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
      auto rows = settled_rows(journal_of(folder_, task), runner_, first_open(task));
      while (rows.contains(table_.in_order())) table_.add(rows.at(table_.in_order()));
      std::erase_if(rows, [&](const auto& entry) { return entry.first < table_.in_order(); });
      tallies_[task] = {bytes, rows.size()};
    }
  }

  bool is_queued() const {
    // A busy controller may fail to answer.
    constexpr int kTries = 5;
    for (int tried = 1;; ++tried) {
      const CommandOutcome queue = run_slurm_tool({"squeue", "--noheader", "--me", "--format=%j", "--name", name_});
      if (queue.succeeded) return queue.output.find(name_) != std::string::npos;
      if (tried == kTries) throw InputError(fmt::format("squeue failed: {}", trimmed(queue.output)));
      pause(1s * tried);
    }
  }

  static void pause(std::chrono::milliseconds time) {
    for (; time > 0ms; time -= 100ms) {
      Heartbeat::stop_if_asked();
      std::this_thread::sleep_for(100ms);
    }
  }

  void wait() {
    ProgressBar bar("points", sweep_.size(), finished());
    bool queued = true;
    for (std::chrono::milliseconds interval = 1s; queued && finished() < sweep_.size();) {
      pause(interval);
      interval = std::min<std::chrono::milliseconds>(interval * 11 / 10, 30s);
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
    OutputFile file(folder_ / "task.sh");
    file.stream() << script();
    file.commit();
    std::string logs;
    for (const char letter : folder_.string()) logs.append(letter == '%' ? 2 : 1, letter);
    std::vector<std::string> words = {"sbatch", fmt::format("--cpus-per-task={}", cores_per_task())};
    words.insert(words.end(), options_.sbatch.begin(), options_.sbatch.end());
    words.insert(words.end(), {"--parsable", "--job-name=" + name_, "--array=" + ranges_text(tasks),
                               "--output=" + logs + "/%a.log", folder_ / "task.sh"});
    const CommandOutcome submitted = run_slurm_tool(words);
    if (!submitted.succeeded) throw InputError(fmt::format("sbatch failed: {}", trimmed(submitted.output)));
    runner_.warn(fmt::format("attnsim: submitted {} in {} as Slurm job {}",
                             counted(sweep_.size() - finished(), "point"), counted(std::ssize(tasks), "task"),
                             trimmed(submitted.output)));
  }

  const PointRunner& runner_;
  const Sweep& sweep_;
  TableFile& table_;
  const SlurmOptions& options_;
  fs::path folder_;
  std::string name_;
  std::size_t task_points_ = 1;
  std::vector<Tally> tallies_;
};

}  // namespace

void check_slurm_is_installed() { on_path("sbatch"); }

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
    throw InputError("the sweep's files, or attnsim's version, have changed since it was submitted");
  const auto field = [&](std::size_t i) -> std::size_t {
    return integer_within(fields[i], 0, kMostSweepPoints, "--slurm-task");
  };
  const std::size_t end = std::min((field(3) + 1) * field(2), sweep.size());
  std::size_t point = std::max(field(1), field(3) * field(2));
  const fs::path path = journal_of(folder_of(table_path), field(3));
  const std::map<std::size_t, SweepRow> done = settled_rows(path, runner, point);
  const Journal journal(path);
  const auto next = [&] {
    while (done.contains(point)) ++point;
    return point < end ? std::optional(point++) : std::nullopt;
  };
  runner.run(next, [&](const SweepRow& row) { journal.add(row); });
}

}  // namespace attnsim
