#include "sim/csv/csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/common/error.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

class CsvParser {
 public:
  CsvParser(std::string_view text, char separator) : rest_(without_bom(text)), separator_(separator) {}

  bool at_end() const { return rest_.empty(); }

  CsvRecord record() {
    CsvRecord record = {line_, {cell()}};
    while (take(separator_)) record.cells.push_back(cell());
    take('\r');
    take('\n');
    ++line_;
    return record;
  }

 private:
  bool take(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string cell() {
    while (take(' ')) continue;
    std::string text = take('"') ? quoted() : "";
    text += take_until(std::string{separator_, '\r', '\n'});
    return std::string(trimmed(text));
  }

  std::string quoted() {
    std::string text;
    do {
      text += take_until("\"");
      if (!take('"')) throw InputError(fmt::format("line {}: a quote is never closed", line_));
      text += '"';
    } while (take('"'));
    text.pop_back();
    line_ += std::ranges::count(text, '\n');
    return text;
  }

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

std::string written(std::string_view cell) {
  std::string text = printable(trimmed(cell));
  if (text.find_first_of("=+-@") == 0 && !parse_number(text)) text.insert(0, "'");
  // With a semicolon too, since some spreadsheets split there.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::vector<CsvRecord> parse_csv(std::string_view text, char separator) {
  std::vector<CsvRecord> records;
  for (CsvParser parser(text, separator); !parser.at_end();) {
    CsvRecord record = parser.record();
    if (!std::ranges::all_of(record.cells, &std::string::empty)) records.push_back(std::move(record));
  }
  return records;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) line += (&cell == cells.data() ? "" : ",") + written(cell);
  return line;
}

}  // namespace attnsim
