// Comma-separated text, as spreadsheets and people save it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

struct CsvRecord {
  std::size_t line = 0;  ///< The line on which the record starts, from 1.
  std::vector<std::string> cells;
};

/// The records that are not blank, with their cells trimmed. Throws InputError for a misplaced quote.
std::vector<CsvRecord> parse_csv(std::string_view text, char separator, std::size_t first_line = 1);

/// The cells as one line, without its end. A cell that a spreadsheet would take for a formula gets a leading `'`.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace attnsim
