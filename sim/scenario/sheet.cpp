#include "sim/scenario/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <tuple>

#include "base/error.h"
#include "base/files/files.h"
#include "base/text/saved_text.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

constexpr std::string_view kSeparators = ",;\t|";

/// A sheet with no records, whose header is the first record of `text`. It has no columns if that cannot be read.
Sheet headed_by(std::string_view text, char separator) try {
  const std::vector<CsvRecord> records = parse_csv(text, separator);
  if (records.empty()) return {};
  Sheet sheet = {.separator = separator, .spellings = records.front().cells};
  for (const std::string& cell : sheet.spellings)
    std::ranges::replace(sheet.columns.emplace_back(lowercase(cell)), ' ', '_');
  return sheet;
} catch (const InputError&) {
  return {};
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Whether the cell is like "1.250" or "1,250", which may mean 1250 or one and a quarter.
bool has_doubtful_mark(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,");
  return mark <= 3 && is_digits(cell.substr(0, mark)) && cell.size() == mark + 4 && is_digits(cell.substr(mark + 1)) &&
         !cell.starts_with('0');
}

/// Checks the records' widths, drops the rule under a Markdown header, and settles the decimal mark.
void settle(Sheet& sheet) {
  for (const std::string& column : sheet.columns) {
    if (!column.empty() && std::ranges::count(sheet.columns, column) > 1)
      throw InputError(fmt::format("the header names {} twice", column));
  }
  const auto is_dashes = [](const std::string& cell) { return cell.find_first_not_of("-:") == std::string::npos; };
  if (sheet.separator == '|')
    std::erase_if(sheet.records, [&](const CsvRecord& record) { return std::ranges::all_of(record.cells, is_dashes); });
  std::set<char> marks;
  for (CsvRecord& record : sheet.records) {
    while (record.cells.back().empty()) record.cells.pop_back();
    if (record.cells.size() > sheet.columns.size()) {
      throw InputError(fmt::format("line {}: {} cells under a header of {}; put a cell with '{}' in quotes",
                                   record.line, record.cells.size(), sheet.columns.size(), sheet.separator));
    }
    record.cells.resize(sheet.columns.size());
    for (const std::string& cell : record.cells) {
      const std::size_t last = cell.find_last_of(".,");
      if (last != std::string::npos && !has_doubtful_mark(cell) && sheet.number_in(cell)) marks.insert(cell[last]);
    }
  }
  if (sheet.separator == ';') sheet.decimal_mark = ',';
  // Among commas, a quoted "1,0" is more likely a core or a list than a number.
  if (marks.size() == 1 && sheet.separator != ',') sheet.decimal_mark = *marks.begin();
}

}  // namespace

std::optional<double> Sheet::number_in(std::string cell) const {
  const std::size_t last = cell.find_last_of(".,");
  if (last == std::string::npos) return parse_number(cell);
  if (has_doubtful_mark(cell) && cell[last] != decimal_mark) return std::nullopt;
  // Groups of digits are certain only before a decimal mark.
  const std::string_view grouping = cell[last] == ',' ? ". " : ", ";
  cell[last] = '.';
  for (std::size_t end = last; end > 4 && grouping.find(cell[end - 4]) != std::string_view::npos; end -= 4)
    cell.erase(end - 4, 1);
  return parse_number(cell);
}

std::string Sheet::key_value(const std::string& column, const std::string& cell) const {
  const std::optional<double> number = number_in(cell);
  if (column.starts_with("chip.") && number) return fmt::format("{}", *number);
  // "2048,00" is a whole number in a column with decimals. In a program, "1,0" is a core.
  const std::string whole = cell.substr(0, cell.find_first_of(".,"));
  const std::string decimals = cell.substr(whole.size());
  const bool is_whole = is_digits(whole) && (decimals == ",0" || decimals == ",00" || decimals == ".00");
  return is_whole && !column.starts_with("program.") ? whole : cell;
}

void Sheet::refuse_ambiguous_numbers(std::size_t column) const {
  const bool may_be_cut = separator == ',' && column + 1 < columns.size() && columns[column + 1].empty();
  for (const CsvRecord& record : records) {
    const std::string& cell = record.cells[column];
    if (has_doubtful_mark(cell) && !number_in(cell)) {
      throw InputError(
          fmt::format("line {}: {} is '{}', which is ambiguous; use no grouping of digits, and '{}' for decimals",
                      record.line, columns[column], cell, decimal_mark));
    }
    if (may_be_cut && is_digits(cell) && is_digits(record.cells[column + 1])) {
      throw InputError(
          fmt::format("line {0}: the {2} after {1} has no heading; if {1},{2} is one number, put it in quotes",
                      record.line, cell, record.cells[column + 1]));
    }
  }
}

Sheet find_sheet(std::string_view bytes, const std::function<bool(std::string_view)>& is_heading) {
  // A title may hold a heading by chance, as "Model,Llama 3" does, so a few more lines are tried.
  constexpr int kMostTitleRows = 8;
  const std::string text = plain_text(bytes);
  if (text.find('\0') != std::string::npos) throw InputError("this is not UTF-8 text; save the table as CSV");
  const auto is_one_heading = [&](const std::string& cell) {
    return cell.find_first_of(kSeparators) == std::string::npos && is_heading(cell);
  };
  const auto is_column = [&](const std::string& cell) { return is_one_heading(cell) || is_remark(cell); };
  Sheet sheet;
  std::tuple<std::ptrdiff_t, std::ptrdiff_t> best;
  std::size_t header_end = 0;
  std::istringstream lines(text);
  std::string line;
  for (std::size_t end = 0, tried = 0; tried < kMostTitleRows && std::getline(lines, line);) {
    end = std::min(end + line.size() + 1, text.size());
    for (const char separator : kSeparators) {
      Sheet candidate = headed_by(line, separator);
      const std::ptrdiff_t headings = std::ranges::count_if(candidate.columns, is_one_heading);
      const std::tuple score(std::ranges::all_of(candidate.columns, is_column) ? headings : 0, headings);
      if (score > best) std::tie(best, sheet, header_end) = std::tuple(score, std::move(candidate), end);
    }
    if (header_end != 0 && !trimmed(line).empty()) ++tried;
  }
  if (header_end == 0 && parse_csv(text, ',').empty()) throw InputError("the file is empty");
  if (header_end == 0) return headed_by(text, ',');
  const std::string_view title = std::string_view(text).substr(0, header_end);
  sheet.records = parse_csv(text.substr(header_end), sheet.separator, 1 + std::ranges::count(title, '\n'));
  settle(sheet);
  return sheet;
}

std::string read_sheet_text(const std::string& path) { return read_file(path, 64); }

bool is_remark(std::string_view column) {
  constexpr std::array<std::string_view, 12> kRemarks = {"remark", "remarks", "comments", "description",
                                                         "",       "name",    "label",    "group",
                                                         "note",   "notes",   "comment",  "source"};
  return std::ranges::count(kRemarks, column) != 0;
}

}  // namespace attnsim
