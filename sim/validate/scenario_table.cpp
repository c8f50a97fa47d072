#include "sim/validate/scenario_table.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/jobs/outcome.h"
#include "sim/scenario/host_code.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/sheet.h"

namespace attnsim {
namespace {

/// The row as arguments of `run`. It is parsed as a scenario file, so that its paths lead from the table's folder.
Arguments arguments_of(const Row& row) {
  Json keys = Json::object();
  for (const auto& [column, text] : row.cells) {
    if (!text.empty() && !is_remark(column)) keys[column] = text;
  }
  const Scenario scenario = Scenario::parse(json_text(keys), row.folder, "the row");
  Arguments arguments;
  for (const auto& [key, value] : scenario.values()) arguments.emplace_back(key).append("=").append(value);
  return arguments;
}

/// Warns of each key that a user has added as a column to a published table, and that its runs ignore.
std::set<std::string> warnings_about_added_keys(const Table& table) {
  // These columns record what the library chose on silicon. The model makes those choices itself.
  constexpr auto kDescriptive =
      std::to_array<std::string_view>({"kernel", "load_path", "scheduler", "stages", "warps", "peers"});
  const auto run_of = [&](const Row& row) {
    return guarded([&] { return json_text(table.kind->arguments(row)); }).text;
  };
  std::map<std::string, bool> has_effect;
  for (const Measurement& measurement : table.measurements) {
    for (const auto& cell : measurement.row.cells) {
      const std::string& column = cell.first;
      if (!is_key(column) || std::ranges::count(table.kind->columns, column) != 0 || has_effect[column]) continue;
      Row changed = measurement.row;
      changed.cells[column] = "?";
      has_effect[column] = run_of(changed) != run_of(measurement.row);
    }
  }
  std::set<std::string> warnings;
  for (const auto& column : has_effect) {
    if (column.second || std::ranges::count(kDescriptive, column.first) != 0) continue;
    warnings.insert(fmt::format("{}: a {} table does not use the column {}", table.path, table.kind->name,
                                printable(column.first)));
  }
  return warnings;
}

}  // namespace

const TableKind& scenario_table() {
  static const TableKind kind = {"scenario", {}, "time_us", arguments_of, predicted_time_us};
  return kind;
}

void check_scenario_columns(const std::vector<std::string>& columns) {
  for (const std::string& column : columns) {
    if (is_remark(column) || is_outcome(column)) continue;
    if (is_program_key(column))
      throw InputError(fmt::format("the column {}: a table's row cannot describe a program", column));
    check_is_key(column);
  }
}

std::set<std::string> warnings_about_keys(const Table& table) {
  std::set<std::string> warnings;
  if (table.kind != &scenario_table()) return warnings_about_added_keys(table);
  const RunRequest request = {.warn = [&](const std::string& warning) { warnings.insert(warning); }};
  for (const Measurement& measurement : table.measurements) {
    try {
      const Scenario scenario = Scenario::from_arguments(arguments_of(measurement.row));
      if (scenario.values().empty()) {
        warnings.insert(fmt::format("{}: line {} has no key, so it is scored as the default scenario", table.path,
                                    measurement.line));
      }
      checked_settings(scenario, kernel_of(scenario), request);
    } catch (const InputError&) {
      continue;  // The row's run will say so.
    }
  }
  return warnings;
}

void check_host_code_of_rows(const Table& table, const std::vector<std::string>& allowed_kernels) {
  for (const Measurement& measurement : table.measurements) {
    Scenario scenario;
    // A row that makes no scenario runs nothing, and is reported with the results.
    attempted([&] { scenario = Scenario::from_arguments(table.kind->arguments(measurement.row)); });
    try {
      check_host_code_is_named(scenario, allowed_kernels);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: line {}: {}", table.path, measurement.line, error.what()));
    }
  }
}

}  // namespace attnsim
