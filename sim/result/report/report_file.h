// The file of `--report`.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace attnsim {

class ReportFile {
 public:
  /// An empty path means no report. Throws InputError if the file cannot be written, or holds something else.
  explicit ReportFile(std::string path);

  bool is_wanted() const { return !path_.empty(); }
  /// `kind` is run, sweep or validation; viz/page/data.d.ts describes the data of each.
  void write(std::string_view kind, const nlohmann::ordered_json& data) const;

 private:
  std::string path_;
};

}  // namespace attnsim
