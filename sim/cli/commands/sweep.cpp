#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/process/interrupts.h"
#include "sim/cli/commands/commands.h"
#include "sim/cli/output_kind.h"
#include "sim/jobs/progress.h"
#include "sim/result/report/report_file.h"
#include "sim/result/result.h"
#include "sim/sweep/slurm.h"
#include "sim/sweep/winners.h"

namespace attnsim {
namespace {

void run_here(const PointRunner& runner, TableFile& table) {
  // Rows behind a slow point are held in memory, so the others run only so far ahead of it.
  constexpr std::size_t kMostAhead = 10'000;
  ProgressBar bar("points", runner.sweep.size(), table.finished());
  std::size_t point = table.in_order();
  const auto next = [&] {
    while (table.has(point)) ++point;
    return point < std::min(runner.sweep.size(), table.in_order() + kMostAhead) ? std::optional(point++) : std::nullopt;
  };
  runner.run(next, [&](const SweepRow& row) {
    table.add(row);
    bar.update(table.finished());
  });
}

Json page_data(const Sweep& sweep, const TableFile& table, const Winners& winners) {
  constexpr std::size_t kMostRows = 20'000;
  Json data = winners_json(sweep, winners);
  data["table"] = table.path();
  data["arguments"] = sweep.request().arguments;
  for (const std::string& key : sweep.keys()) data["keys"].push_back({{"name", key}, {"shape", is_shape_key(key)}});
  table.for_each_row([&](const SweepRow& row) {
    if (row.point() < kMostRows) data["rows"].push_back(row_json(sweep, row));
  });
  return data;
}

}  // namespace

ExitStatus SweepCommand::operator()() const {
  const Sweep sweep({arguments, varied, points, timing_only, allowed_kernels});
  const PointRunner runner = {sweep, timing_only, {jobs, timeout}, print_aside};
  if (!slurm_task.empty()) {
    run_slurm_task(runner, out, slurm_task);
    return kExitOk;
  }
  check_outputs({out, report}, {points});
  if (slurm && !resume) check_slurm_is_installed();
  if (!resume) check_holds_only(out, OutputKind::kSweepTable);
  const ReportFile page(report);
  const InterruptGuard guard;
  TableFile table(sweep, out, resume ? Existing::kResume : (overwrite ? Existing::kOverwrite : Existing::kRefuse));
  table.old_rows().announce(print_aside);
  if (resume) table.reopen([&](const SweepRow& row) { return row.deserves_retry(timeout); });
  try {
    if (slurm && table.finished() < sweep.size()) {
      run_on_slurm(runner, table, {sbatch, task_points});
    } else {
      run_here(runner, table);
    }
    const Winners winners =
        timing_only && !no_rerun ? Winners::checked_with_values(runner, table) : Winners::of(sweep, table);
    print_result(json ? json_text(winners_json(sweep, winners)) : winners_text(sweep, winners, out));
    if (page.is_wanted()) page.write("sweep", page_data(sweep, table, winners));
  } catch (const Interrupted&) {
    throw Interrupted(
        fmt::format("{} of {} points are in {}; add --resume to go on", table.finished(), sweep.size(), out));
  }
  return kExitOk;
}

}  // namespace attnsim
