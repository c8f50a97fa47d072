// Where the sources of a trace go when they are extracted, so that their includes still find each other.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace attnsim {

class SourceLayout {
 public:
  /// `recorded` has each file's text under its recorded path. The files are laid out in one folder, unless two share a
  /// name or an include names a folder: then they keep their folders.
  explicit SourceLayout(const std::map<std::string, std::string>& recorded);

  /// Where a source is extracted to: a relative path of its own, cleaned since the trace's sender chose the names.
  const std::filesystem::path& place_of(const std::string& recorded) const { return places_.at(recorded); }

  /// The folders of the headers that were extracted together with `source`. Empty if it is no extracted file.
  std::vector<std::filesystem::path> include_dirs_of(const std::filesystem::path& source) const;

 private:
  std::map<std::string, std::filesystem::path> places_;
  std::set<std::filesystem::path> include_dirs_;
};

}  // namespace attnsim
