// The table inside a CSV file: below any title, with whichever separator and decimal mark it was saved with.
#pragma once

#include <functional>
#include <optional>

#include "base/text/csv.h"

namespace attnsim {

struct Sheet {
  char separator = ',';
  std::vector<std::string> columns;    ///< In lower case with `_` for a space, and distinct unless empty.
  std::vector<std::string> spellings;  ///< The columns as they are written.
  std::vector<CsvRecord> records;      ///< Those below the header, each with a cell for every column.
  /// The decimal mark that the cells use. If they show none or both, it is a comma where semicolons separate the
  /// cells, and otherwise a point.
  char decimal_mark = '.';

  /// The cell's number, with either decimal mark. Nothing for "1,250" or "1.250" unless that is the `decimal_mark`.
  std::optional<double> number_in(std::string cell) const;
  /// The cell as a value for the scenario key `column`.
  std::string key_value(const std::string& column, const std::string& cell) const;
  /// Throws an InputError with the line of the first cell of that column that could mean two numbers.
  void refuse_ambiguous_numbers(std::size_t column) const;
};

/// The header is the first line with a cell for which `is_heading` holds, unless one with more of them follows closely.
/// If there is none it is the first record, and the sheet has no others. Throws InputError.
Sheet find_sheet(std::string_view bytes, const std::function<bool(std::string_view)>& is_heading);

/// Reads a table's file. Throws InputError if it cannot be read, or is far larger than a table should be.
std::string read_sheet_text(const std::string& path);

/// Whether a column is for people to read, as `note` is.
bool is_remark(std::string_view column);

}  // namespace attnsim
