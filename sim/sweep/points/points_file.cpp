#include "sim/sweep/points/points_file.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/files/files.h"
#include "base/text/text.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/sheet.h"
#include "sim/sweep/table/row.h"

namespace attnsim {
namespace {

/// A sweep's own table has the paths of its command line, which led from the working directory.
std::string located(const std::string& path, const std::string& folder, bool is_a_sweeps_table) {
  std::error_code error;
  const std::filesystem::path beside = std::filesystem::path(folder) / path;
  if (is_a_sweeps_table && !std::filesystem::exists(beside, error) && std::filesystem::exists(path, error)) return path;
  return path_from(folder, path);
}

/// A row that begins with # is a comment. Throws if the # may be a formula's error (#N/A) or part of a name (#1).
bool is_comment(const Sheet& sheet, const CsvRecord& record) {
  const std::string& cell = record.cells.front();
  if (!cell.starts_with('#')) return false;
  const auto second = static_cast<unsigned char>(cell[1]);
  const bool is_error = std::isupper(second) != 0 && cell.find_first_of("/!?") != std::string::npos &&
                        cell.find(' ') == std::string::npos;
  if (!is_error && !(is_remark(sheet.columns.front()) && std::isdigit(second) != 0)) return true;
  throw InputError(fmt::format("line {}: '{}' may be a value or a comment; mend it, or put a space after the #",
                               record.line, printable(cell)));
}

}  // namespace

PointsFile PointsFile::parse(std::string_view bytes, const std::string& folder) {
  Sheet sheet = find_sheet(bytes, is_key);
  std::erase_if(sheet.records, [&](const CsvRecord& record) { return is_comment(sheet, record); });
  const bool is_a_sweeps_table = sheet.columns.back() == kResultColumns.back();
  PointsFile file;
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < sheet.columns.size(); ++i) {
    const std::string& column = sheet.columns[i];
    if (is_remark(column) || std::ranges::count(kResultColumns, column) != 0) continue;
    check_is_key(column);
    file.keys.push_back(column.starts_with("program.") ? sheet.spellings[i] : column);
    columns.push_back(i);
    if (column.starts_with("chip.")) sheet.refuse_ambiguous_numbers(i);
  }
  for (const CsvRecord& record : sheet.records) {
    file.lines.push_back(record.line);
    std::vector<std::string>& row = file.rows.emplace_back();
    for (const std::size_t i : columns) {
      std::string value = sheet.key_value(sheet.columns[i], record.cells[i]);
      if (!value.empty() && names_a_file(sheet.columns[i], value)) value = located(value, folder, is_a_sweeps_table);
      row.push_back(std::move(value));
    }
  }
  if (file.rows.empty()) throw InputError("there are no points below a header of keys");
  return file;
}

PointsFile PointsFile::load(const std::string& path) {
  const std::string bytes = read_sheet_text(path);
  try {
    return parse(bytes, std::filesystem::path(path).parent_path());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace attnsim
