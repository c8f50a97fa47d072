// A journal: a file of rows in any order, each after its point's number. Rows wait there for their turn in the table.
#pragma once

#include <map>

#include "sim/sweep/table/line_file.h"
#include "sim/sweep/table/row.h"

namespace attnsim {

class Journal {
 public:
  explicit Journal(const std::string& path);

  void add(const SweepRow& row) const;
  void clear() const { file_.truncate(0); }

  /// This sweep's rows from point `first` on, the latest of each. There need be no file, and another process may be
  /// writing it.
  static std::map<std::size_t, SweepRow> rows_in(const std::string& path, const Sweep& sweep, std::size_t first);
  /// Gives each row of the file, without its point's number, whichever sweep wrote it.
  static void for_each_line(const std::string& path, const std::function<void(std::size_t, std::string_view)>& take);

 private:
  LineFile file_;
};

}  // namespace attnsim
