#include "sim/csv/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "kernels/plan/files.h"
#include "models/common/error.h"
#include "models/common/saved_text.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

std::vector<std::string> headings_of(const CsvRecord& record) {
  std::vector<std::string> columns(record.cells.size());
  std::ranges::transform(record.cells, columns.begin(), [](const std::string& cell) {
    std::string heading = lowercase(cell);
    std::ranges::replace(heading, ' ', '_');
    return heading;
  });
  return columns;
}

using IsHeading = std::function<bool(std::string_view)>;

/// How many headings the record has; none if it has anything else but remarks.
std::ptrdiff_t pure_headings(const CsvRecord& record, const IsHeading& is_heading) {
  const std::vector<std::string> cells = headings_of(record);
  const auto is_column = [&](const std::string& cell) { return is_heading(cell) || is_remark(cell); };
  return std::ranges::all_of(cells, is_column) ? std::ranges::count_if(cells, is_heading) : 0;
}

/// A title may hold a heading by chance, as "Model,Llama 3" does.
auto header_among(std::vector<CsvRecord>& records, const IsHeading& is_heading) {
  constexpr std::ptrdiff_t kMostTitleRows = 8;
  const auto first = std::ranges::find_if(
      records, [&](const CsvRecord& record) { return std::ranges::any_of(headings_of(record), is_heading); });
  return std::ranges::max_element(first, std::ranges::next(first, kMostTitleRows, records.end()), {},
                                  [&](const CsvRecord& record) { return pure_headings(record, is_heading); });
}

/// The separator is the one that gives the header the most headings, or else splits it most.
std::optional<Sheet> best_sheet(const std::string& text, const IsHeading& is_heading) {
  std::optional<Sheet> best;
  std::pair<std::ptrdiff_t, std::size_t> best_score;
  std::exception_ptr failure;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<CsvRecord> records;
    try {
      records = parse_csv(text, separator);
    } catch (const InputError&) {
      // With the wrong separator, a closing quote can look like an opening one.
      if (!failure) failure = std::current_exception();
    }
    const auto header = header_among(records, is_heading);
    if (header == records.end()) continue;
    const std::pair score(pure_headings(*header, is_heading), header->cells.size());
    if (score <= best_score) continue;
    best_score = score;
    best = {separator,
            headings_of(*header),
            header->cells,
            {std::move_iterator(header + 1), std::move_iterator(records.end())}};
  }
  if (!best && failure) std::rethrow_exception(failure);
  return best;
}

/// "1.250" and "1,250" may each be a thousand and more, or one and a quarter.
bool has_doubtful_mark(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,");
  return mark <= 3 && cell.size() == mark + 4 && !cell.starts_with('0');
}

/// "2048,00" is a whole number in a column that is formatted with decimals. No list of lengths holds a zero.
std::string without_zero_decimals(const std::string& cell) {
  const std::size_t digits = std::min(cell.find_first_not_of("0123456789"), cell.size());
  const std::string_view decimals = std::string_view(cell).substr(digits);
  return digits > 0 && (decimals == ",0" || decimals == ",00" || decimals == ".00") ? cell.substr(0, digits) : cell;
}

/// Nothing if the numbers use both, or neither shows.
std::optional<char> decimal_mark_of(const Sheet& sheet) {
  std::set<char> marks;
  for (const CsvRecord& record : sheet.records) {
    for (const std::string& cell : record.cells) {
      const std::size_t last = cell.find_last_of(".,");
      if (last != std::string::npos && !has_doubtful_mark(cell) && sheet.number_in(cell)) marks.insert(cell[last]);
    }
  }
  return marks.size() == 1 ? std::optional(*marks.begin()) : std::nullopt;
}

bool is_digits(const std::string& cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == std::string::npos;
}

void check_shape(Sheet& sheet) {
  std::set<std::string> seen;
  for (const std::string& column : sheet.columns) {
    if (!column.empty() && !seen.insert(column).second)
      throw InputError(fmt::format("the header names {} twice", column));
  }
  for (CsvRecord& record : sheet.records) {
    while (record.cells.back().empty()) record.cells.pop_back();
    if (record.cells.size() <= sheet.columns.size()) continue;
    throw InputError(fmt::format("line {}: {} cells under a header of {}; put a cell with '{}' in quotes", record.line,
                                 record.cells.size(), sheet.columns.size(), sheet.separator));
  }
}

}  // namespace

std::optional<double> Sheet::number_in(std::string cell) const {
  const std::size_t last = cell.find_last_of(".,");
  if (last == std::string::npos) return parse_number(cell);
  // Groups of digits are certain only before a decimal mark.
  const std::string_view grouping = cell[last] == ',' ? ". " : ", ";
  std::size_t end = last;
  for (; end > 4 && grouping.find(cell[end - 4]) != std::string_view::npos; end -= 4) cell[end - 4] = '_';
  const bool is_grouped = end != last;
  if (!is_grouped && cell[last] == ',' && separator == ',' && has_doubtful_mark(cell)) return std::nullopt;
  if (!is_grouped && decimal_mark && cell[last] != decimal_mark && has_doubtful_mark(cell)) return std::nullopt;
  cell[last] = '.';
  std::erase(cell, '_');
  return parse_number(cell);
}

std::string Sheet::key_value(const std::string& column, std::string cell) const {
  // A core is "1,0", and elsewhere "17,900" is a list.
  if (column.starts_with("program.")) return cell;
  if (!column.starts_with("chip.")) return without_zero_decimals(cell);
  if (const std::optional<double> number = number_in(cell)) return fmt::format("{}", *number);
  if (!parse_number(cell)) return cell;
  throw InputError(fmt::format("{} is '{}', which is ambiguous among decimal commas; drop the point", column, cell));
}

void Sheet::drop_rules() {
  const auto is_dashes = [](const std::string& cell) { return cell.find_first_not_of("-:") == std::string::npos; };
  if (separator != '|') return;
  std::erase_if(records, [&](const CsvRecord& record) { return std::ranges::all_of(record.cells, is_dashes); });
}

std::optional<std::string> Sheet::doubt_about(std::size_t column) const {
  const char unusual_mark = separator == ';' ? '.' : ',';
  const bool may_be_cut = separator == ',' && column + 1 < columns.size() && columns[column + 1].empty();
  for (const CsvRecord& record : records) {
    if (column >= record.cells.size()) continue;
    const std::string& cell = record.cells[column];
    const std::optional<double> number = number_in(cell);
    if (number && !decimal_mark && has_doubtful_mark(cell) && cell.find(unusual_mark) != std::string::npos) {
      return fmt::format("line {}: {} is '{}', which is taken as {}; if that mark groups digits, drop it", record.line,
                         columns[column], cell, *number);
    }
    if (may_be_cut && column + 1 < record.cells.size() && is_digits(cell) && is_digits(record.cells[column + 1])) {
      return fmt::format(
          "line {0}: {1} is taken as {2}, and the {3} after it has no heading; if {2},{3} is one number, put it in "
          "quotes",
          record.line, columns[column], cell, record.cells[column + 1]);
    }
  }
  return std::nullopt;
}

Sheet find_sheet(std::string_view bytes, const std::function<bool(std::string_view)>& is_heading) {
  const std::string text = plain_text(bytes);
  if (text.find('\0') != std::string::npos) throw InputError("this is not UTF-8 text; save the table as CSV");
  if (std::optional<Sheet> sheet = best_sheet(text, is_heading)) {
    check_shape(*sheet);
    sheet->decimal_mark = decimal_mark_of(*sheet);
    return std::move(*sheet);
  }
  const std::vector<CsvRecord> records = parse_csv(text, ',');
  if (records.empty()) throw InputError("the file is empty");
  return {',', headings_of(records.front()), records.front().cells, {}};
}

std::string read_sheet_text(const std::string& path) { return read_file(path, 64); }

bool is_remark(std::string_view column) {
  constexpr std::array<std::string_view, 12> kRemarks = {"remark", "remarks", "comments", "description",
                                                         "",       "name",    "label",    "group",
                                                         "note",   "notes",   "comment",  "source"};
  return std::ranges::count(kRemarks, column) != 0;
}

}  // namespace attnsim
