// The table inside a CSV file: below any title, with whichever separator and encoding it was saved in.
#pragma once

#include <functional>
#include <optional>

#include "sim/csv/csv.h"

namespace attnsim {

struct Sheet {
  char separator = ',';
  std::vector<std::string> columns;    ///< In lower case with `_` for a space, and distinct unless empty.
  std::vector<std::string> spellings;  ///< The columns as they are written.
  std::vector<CsvRecord> records;      ///< Those below the header. None has more cells than it.
  std::optional<char> decimal_mark;

  /// With either decimal mark. Nothing for "1,250" or "1.250" where the mark may be one that groups digits.
  std::optional<double> number_in(std::string cell) const;
  /// The cell as a value for the scenario key `column`.
  std::string key_value(const std::string& column, std::string cell) const;
  /// Such as the line under the header of a Markdown table.
  void drop_rules();
  /// For a column of numbers, or of a chip's field: a warning about the first cell that may mean another number.
  std::optional<std::string> doubt_about(std::size_t column) const;
};

/// The header is the first record with a cell for which `is_heading` holds, unless a fuller one follows closely. If
/// there is none it is the first record, and the sheet has no others. Throws InputError.
Sheet find_sheet(std::string_view bytes, const std::function<bool(std::string_view)>& is_heading);

/// Throws InputError, also for a file far larger than a table is.
std::string read_sheet_text(const std::string& path);

/// Whether a column is for people to read, as `note` is.
bool is_remark(std::string_view column);

}  // namespace attnsim
