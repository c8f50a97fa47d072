#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "sim/commands/commands.h"
#include "sim/validate/report.h"

namespace attnsim {
namespace {

/// Says how far a table has come, but only if it takes long.
auto progress_of(const Table& table) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kInterval(10);
  return [&table, kInterval, last = Clock::now()](std::size_t done, std::size_t count) mutable {
    if (Clock::now() - last < kInterval) return;
    last = Clock::now();
    print_aside(fmt::format("attnsim: {}: {} of {} simulations", table.path, done, count));
  };
}

/// Rows that cannot run are part of the report, unless there is nothing else in it or the fault is attnsim's.
ExitStatus status_of(const std::vector<Validation>& validations) {
  ExitStatus worst = kExitOk;
  bool any_ran = false;
  for (const Validation& validation : validations) {
    for (const Prediction& prediction : validation.predictions) {
      worst = std::max(worst, prediction.status);
      any_ran = any_ran || prediction.predicted;
    }
  }
  return any_ran && worst != kExitInternal ? kExitOk : worst;
}

}  // namespace

ExitStatus ValidateCommand::operator()() const {
  std::vector<Table> loaded(tables.size());
  std::ranges::transform(tables, loaded.begin(), load_table);
  std::vector<Validation> validations;
  for (Table& table : loaded) {
    if (!part.empty())
      std::erase_if(table.measurements, [&](const Measurement& row) { return row.held_out == (part == "fit"); });
    validations.push_back({&table, predict(table, jobs, progress_of(table))});
    if (!json) print_result((validations.size() > 1 ? "\n" : "") + validation_text(validations.back()));
  }
  if (json) print_result(json_text(validation_json(validations)));
  return status_of(validations);
}

}  // namespace attnsim
