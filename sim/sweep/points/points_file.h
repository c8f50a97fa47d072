// A CSV file whose header names keys, and whose rows are points.
#pragma once

#include <string>
#include <vector>

namespace attnsim {

struct PointsFile {
  std::vector<std::string> keys;
  std::vector<std::vector<std::string>> rows;  ///< A value for each key; empty where the cell is.
  std::vector<std::size_t> lines;              ///< The line on which each row starts.

  /// Remarks and the results of an earlier sweep are passed over. Paths in cells lead from `folder`.
  /// Throws InputError.
  static PointsFile parse(std::string_view bytes, const std::string& folder);
  static PointsFile load(const std::string& path);
};

}  // namespace attnsim
