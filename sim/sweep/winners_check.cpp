// After a sweep for timing alone, no point is named best until it has run with values.
#include "sim/jobs/progress.h"
#include "sim/sweep/winners.h"

namespace attnsim {
namespace {

using RowsByPoint = std::map<std::size_t, SweepRow>;

/// A run that could not be made, as one past a limit of time or memory, says nothing against the point.
bool shows_a_fault(const SweepRow& row) {
  return !row.is_ok() && row.text("status") != "invalid" && row.text("status") != "crashed";
}

/// Adds to `checked` the best points that it lacks, and returns those of them that fail.
RowsByPoint run_new_winners(const PointRunner& runner, const Winners& winners, RowsByPoint& checked) {
  std::vector<std::size_t> points;
  for (const ShapeWinners& shape : winners.shapes) {
    if (!checked.contains(shape.best.point())) points.push_back(shape.best.point());
  }
  ProgressBar bar("winners run with values", points.size());
  RowsByPoint failed;
  std::size_t started = 0;
  std::size_t done = 0;
  runner.run([&] { return started < points.size() ? std::optional(points[started++]) : std::nullopt; },
             [&](const SweepRow& row) {
               checked.emplace(row.point(), row);
               if (shows_a_fault(row)) failed.emplace(row.point(), row);
               bar.update(++done);
             });
  return failed;
}

}  // namespace

Winners Winners::checked_with_values(PointRunner runner, TableFile& table) {
  runner.timing_only = false;
  runner.say = nullptr;
  RowsByPoint checked;
  while (true) {
    Winners winners = of(runner.sweep, table);
    const RowsByPoint failed = run_new_winners(runner, winners, checked);
    if (failed.empty()) {
      for (ShapeWinners& shape : winners.shapes) shape.rerun = checked.at(shape.best.point());
      return winners;
    }
    table.reopen([&](const SweepRow& row) { return failed.contains(row.point()); });
    for (const auto& [point, row] : failed)
      table.add(row.with(runner.sweep, "reason", "with values: " + row.text("reason")));
  }
}

}  // namespace attnsim
