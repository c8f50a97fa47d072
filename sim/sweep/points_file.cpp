#include "sim/sweep/points_file.h"

#include <fmt/core.h>

#include <filesystem>

#include "kernels/plan/files.h"
#include "models/common/error.h"
#include "models/common/text.h"
#include "sim/csv/sheet.h"
#include "sim/keys.h"
#include "sim/sweep/row.h"

namespace attnsim {
namespace {

/// A sweep's own table has the paths of its command line, which led from the working directory.
std::string located(const std::string& path, const std::string& folder, bool is_a_sweeps_table) {
  std::error_code error;
  const std::filesystem::path beside = std::filesystem::path(folder) / path;
  if (is_a_sweeps_table && !std::filesystem::exists(beside, error) && std::filesystem::exists(path, error)) return path;
  return path_from(folder, path);
}

bool is_comment(const CsvRecord& record) { return record.cells.front().starts_with('#'); }

/// Such as #N/A or #DIV/0!, in any language.
bool is_formula_error(std::string_view cell) {
  return cell.size() > 2 && cell.find_first_not_of("#/0!?ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos &&
         cell.find_first_not_of("#0") == 1;
}

/// In a column of names, "#1" is easily meant as one.
std::optional<std::string> doubt_about_comments(const Sheet& sheet, const std::vector<std::size_t>& key_columns) {
  for (const CsvRecord& record : sheet.records) {
    const auto is_filled = [&](std::size_t i) { return i < record.cells.size() && !record.cells[i].empty(); };
    const bool may_be_a_point = is_remark(sheet.columns.front()) || is_formula_error(record.cells.front());
    if (is_comment(record) && may_be_a_point && std::ranges::any_of(key_columns, is_filled))
      return fmt::format("line {}: rows that begin with # are comments, and are not run", record.line);
  }
  return std::nullopt;
}

}  // namespace

void check_is_key(const std::string& name) {
  if (is_key(name)) return;
  throw InputError(fmt::format("unknown key '{}'{} (`attnsim list keys KERNEL` names them)", name,
                               suggestion(name, all_key_names())));
}

PointsFile PointsFile::parse(std::string_view bytes, const std::string& folder) {
  Sheet sheet = find_sheet(bytes, is_key);
  sheet.drop_rules();
  const bool is_a_sweeps_table = sheet.columns.back() == kResultColumns.back();
  PointsFile file;
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < sheet.columns.size(); ++i) {
    const std::string& column = sheet.columns[i];
    if (is_remark(column) || std::ranges::count(kResultColumns, column) != 0) continue;
    check_is_key(column);
    file.keys.push_back(column.starts_with("program.") ? sheet.spellings[i] : column);
    columns.push_back(i);
    if (!column.starts_with("chip.")) continue;
    if (const auto warning = sheet.doubt_about(i)) file.warnings.push_back(*warning);
  }
  for (const CsvRecord& record : sheet.records) {
    if (is_comment(record)) continue;
    file.lines.push_back(record.line);
    std::vector<std::string>& row = file.rows.emplace_back();
    for (const std::size_t i : columns) {
      std::string value = i < record.cells.size() ? record.cells[i] : "";
      value = sheet.key_value(sheet.columns[i], value);
      if (!value.empty() && names_a_file(sheet.columns[i], value)) value = located(value, folder, is_a_sweeps_table);
      row.push_back(std::move(value));
    }
  }
  const std::optional<std::string> doubt = doubt_about_comments(sheet, columns);
  if (file.rows.empty()) throw InputError(doubt.value_or("there are no points below a header of keys"));
  if (doubt) file.warnings.push_back(*doubt);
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
