#include <nlohmann/json.hpp>

#include "sim/cli/commands/commands.h"
#include "sim/jobs/progress.h"
#include "sim/result/report/report_file.h"
#include "sim/validate/report.h"
#include "sim/validate/scenario_table.h"

namespace attnsim {
namespace {

/// The worst status among the rows that failed. Refusing a row that silicon could not run either is no failure.
ExitStatus status_of(const std::vector<Validation>& validations) {
  ExitStatus worst = kExitOk;
  for (const Validation& validation : validations) {
    for (const Prediction& prediction : validation.predictions) {
      if (prediction.failed() || prediction.status == kExitInternal) worst = std::max(worst, prediction.status);
    }
  }
  return worst;
}

}  // namespace

ExitStatus ValidateCommand::operator()() const {
  const ReportFile page(report);
  std::vector<Table> loaded(tables.size());
  std::ranges::transform(tables, loaded.begin(), load_table);
  for (const Table& table : loaded) check_host_code_of_rows(table, allowed_kernels);
  std::vector<Validation> validations;
  for (Table& table : loaded) {
    if (!part.empty())
      std::erase_if(table.measurements, [&](const Measurement& row) { return row.held_out == (part == "fit"); });
    if (table.measurements.empty()) print_warning(table.path + ": it has no row in the part " + part);
    for (const std::string& warning : warnings_about_keys(table)) print_warning(warning);
    const InterruptGuard guard;
    std::optional<ProgressBar> bar;
    const auto progress = [&](std::size_t done, std::size_t count) {
      if (!bar) bar.emplace("simulations", count, done);
      bar->update(done);
    };
    validations.push_back({&table, predict(table, jobs, progress)});
    Heartbeat::stop_if_asked();
    if (!json) print_result((validations.size() > 1 ? "\n" : "") + validation_text(validations.back()));
  }
  if (json) print_result(json_text(validation_json(validations)));
  if (page.is_wanted()) page.write("validation", validation_json(validations));
  return status_of(validations);
}

}  // namespace attnsim
