#include "base/text/csv.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

/// What libcsv's callbacks build. The last record is the one being read.
struct CsvReading {
  std::vector<CsvRecord> records;
  std::size_t line = 1;

  static void end_cell(void* text, std::size_t size, void* self) {
    static_cast<CsvReading*>(self)->records.back().cells.emplace_back(trimmed({static_cast<char*>(text), size}));
  }
  static void end_record(int /*line_end*/, void* self) {
    CsvReading& reading = *static_cast<CsvReading*>(self);
    if (std::ranges::all_of(reading.records.back().cells, &std::string::empty)) reading.records.pop_back();
    reading.records.push_back({reading.line, {}});
  }
};

std::string written(std::string_view cell) {
  std::string text = printable(trimmed(cell));
  if (text.find_first_of("=+-@") == 0 && !parse_number(text)) text.insert(0, "'");
  // A semicolon is quoted too, since some spreadsheets split there.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

}  // namespace

std::vector<CsvRecord> parse_csv(std::string_view text, char separator, std::size_t first_line) {
  CsvReading reading = {{{first_line, {}}}, first_line};
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  const bool is_read = std::ranges::all_of(text, [&](char letter) {
    // A quote inside a plain cell is text. After a quoted cell, text would swallow the cells that follow.
    csv_set_opts(&parser, CSV_REPALL_NL | CSV_STRICT_FINI | (parser.quoted != 0 ? CSV_STRICT : 0));
    reading.line += letter == '\n' ? 1 : 0;
    return csv_parse(&parser, &letter, 1, CsvReading::end_cell, CsvReading::end_record, &reading) == 1;
  });
  const bool is_closed = is_read && csv_fini(&parser, CsvReading::end_cell, CsvReading::end_record, &reading) == 0;
  csv_free(&parser);
  if (!is_closed) {
    throw InputError(fmt::format("line {}: {}", reading.records.back().line,
                                 is_read ? "a quote is never closed" : "text follows a closing quote"));
  }
  reading.records.pop_back();
  return std::move(reading.records);
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) line += (&cell == cells.data() ? "" : ",") + written(cell);
  return line;
}

}  // namespace attnsim
