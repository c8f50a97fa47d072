#include "sim/validate/table.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/scenario/sheet.h"

namespace attnsim {
namespace {

Measurement measurement_of(const Sheet& sheet, const CsvRecord& record, const TableKind& kind) {
  Measurement measurement = {.line = record.line};
  std::string measured;
  bool could_not_run = false;
  for (std::size_t i = 0; i < record.cells.size(); ++i) {
    const std::string& cell = record.cells[i];
    if (cell.empty()) continue;
    const std::string& column = sheet.columns[i];
    if (column == kind.measured) measured = cell;
    if (column == "status") could_not_run = lowercase(cell) != "ok";
    if (column == "group" && kind.groups != Groups::kNone) measurement.group = cell;
    if (!is_outcome(column)) measurement.row.cells[column] = sheet.key_value(column, cell);
  }
  measurement.measured = sheet.number_in(measured).value_or(0);
  if (measurement.measured <= 0 && !(could_not_run && measured.empty())) {
    throw InputError(fmt::format("line {}: {} must be a number above 0{}, not '{}'", record.line, kind.measured,
                                 measured.find_first_of(".,") == std::string::npos ? "" : " with no grouping of digits",
                                 measured));
  }
  return measurement;
}

Table parse_table(const std::string& path, const std::string& text) {
  Sheet sheet = find_sheet(text, is_outcome);
  Table table = {path, &kind_of_table(sheet.columns), {}};
  if (sheet.records.empty()) throw InputError("the table has no rows");
  for (std::size_t i = 0; i < sheet.columns.size(); ++i) {
    if (sheet.columns[i] == table.kind->measured || sheet.columns[i].starts_with("chip."))
      sheet.refuse_ambiguous_numbers(i);
  }
  std::map<std::string, std::size_t> groups;
  for (const CsvRecord& record : sheet.records) {
    Measurement& measurement = table.measurements.emplace_back(measurement_of(sheet, record, *table.kind));
    measurement.row.folder = std::filesystem::path(path).parent_path();
    measurement.is_baseline = table.kind->is_baseline != nullptr && table.kind->is_baseline(measurement.row);
    const std::size_t group = groups.try_emplace(measurement.group, groups.size() + 1).first->second;
    measurement.held_out = (measurement.group.empty() ? table.measurements.size() : group) % 3 == 0;
    if (const std::string_view model = table.kind->held_out_model; !model.empty())
      measurement.held_out = measurement.row.has("model") && measurement.row.text("model") == model;
  }
  return table;
}

}  // namespace

Table load_table(const std::string& path) {
  const std::string text = read_sheet_text(path);
  try {
    return parse_table(path, text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  } catch (const NotModelled& error) {
    throw NotModelled(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace attnsim
