// Rows with another fingerprint are neither mixed with new ones nor lost. Those of TABLE.csv move to
// TABLE.FINGERPRINT.csv.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_set>

#include "sim/sweep/sweep.h"
#include "sim/sweep/table/line_file.h"

namespace attnsim {

class OldRows {
 public:
  OldRows(const Sweep& sweep, std::string table_path);

  /// The header that the old rows stood under, which an earlier release may have written.
  void set_header(std::string header) { header_ = std::move(header); }
  /// Keeps the line if it is a row with another fingerprint. Throws InputError if it cannot be written.
  void take(std::string_view line);
  void take_from_journal(const std::string& path);
  /// Says where the rows have gone that were taken since the last call.
  void announce(const std::function<void(const std::string&)>& say);

 private:
  struct File {
    explicit File(const std::string& path) : lines(path) {}

    LineFile lines;
    std::unordered_set<std::string> held;  ///< Its lines, so that resuming again adds no row twice.
  };

  File& file_for(const std::string& fingerprint);

  const Sweep& sweep_;
  std::string table_path_;
  std::string header_;
  std::map<std::string, File> files_;
};

}  // namespace attnsim
