#include "sim/validate/table.h"

#include <fmt/core.h>

#include "kernels/plan/files.h"
#include "models/common/error.h"
#include "models/common/text.h"
#include "sim/validate/csv.h"

namespace attnsim {
namespace {

struct Sheet {
  char separator = ',';
  std::vector<std::string> columns;
  std::vector<CsvRecord> records;  ///< Those below the header.
};

/// The header is the first record that names an outcome, and the separator is the one that splits it most.
Sheet find_sheet(const std::string& text) {
  std::optional<Sheet> best;
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<CsvRecord> records = parse_csv(text, separator);
    for (auto record = records.begin(); record != records.end(); ++record) {
      std::vector<std::string> columns(record->cells.size());
      std::ranges::transform(record->cells, columns.begin(), lowercase);
      if (std::ranges::none_of(columns, is_outcome)) continue;
      if (!best || columns.size() > best->columns.size()) best = {separator, columns, {record + 1, records.end()}};
      break;
    }
  }
  if (best) return *best;
  // Without a measured column this only serves to say what the table is, or lacks.
  const std::vector<CsvRecord> records = parse_csv(text, ',');
  if (records.empty()) throw InputError("the file is empty");
  return {',', records.front().cells, {}};
}

void check_distinct(const std::vector<std::string>& columns) {
  for (const std::string& column : columns) {
    if (!column.empty() && std::ranges::count(columns, column) > 1)
      throw InputError(fmt::format("the header names {} twice", column));
  }
}

/// Where commas do not separate cells, they are the decimal mark.
std::optional<double> number_in(std::string cell, char separator) {
  if (separator != ',') std::ranges::replace(cell, ',', '.');
  return parse_number(cell);
}

Measurement measurement_of(const Sheet& sheet, const CsvRecord& record, const TableKind& kind) {
  Measurement measurement = {.line = record.line};
  std::string measured;
  for (std::size_t i = 0; i < record.cells.size(); ++i) {
    std::string cell = record.cells[i];
    if (cell.empty()) continue;
    if (i >= sheet.columns.size()) {
      throw InputError(fmt::format("line {}: {} cells under a header of {}; put a cell with '{}' in quotes",
                                   record.line, record.cells.size(), sheet.columns.size(), sheet.separator));
    }
    const std::string& column = sheet.columns[i];
    if (column == kind.measured) measured = cell;
    // Elsewhere "17,900" is a list.
    if (column.starts_with("chip.") && number_in(cell, sheet.separator)) std::ranges::replace(cell, ',', '.');
    if (!is_outcome(column)) measurement.row.cells[column] = cell;
  }
  measurement.measured = number_in(measured, sheet.separator).value_or(0);
  if (measurement.measured <= 0) {
    throw InputError(
        fmt::format("line {}: {} must be a number above 0, not '{}'", record.line, kind.measured, measured));
  }
  return measurement;
}

Table parse_table(const std::string& path, const std::string& text) {
  if (text.find('\0') != std::string::npos) throw InputError("this is not UTF-8 text; save the table as CSV");
  const Sheet sheet = find_sheet(text);
  check_distinct(sheet.columns);
  Table table = {path, &kind_of_table(sheet.columns), {}};
  if (sheet.records.empty()) throw InputError("the table has no rows");
  for (const CsvRecord& record : sheet.records) {
    Measurement& measurement = table.measurements.emplace_back(measurement_of(sheet, record, *table.kind));
    measurement.row.folder = std::filesystem::path(path).parent_path();
    measurement.held_out = table.measurements.size() % 3 == 0;
  }
  return table;
}

}  // namespace

Table load_table(const std::string& path) {
  const std::string text = read_file(path);
  try {
    return parse_table(path, text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  } catch (const NotModelled& error) {
    throw NotModelled(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace attnsim
