// The names under which a trace stores a run's files. They say nothing of where the scenario lies on its machine.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace attnsim {

class StoredNames {
 public:
  explicit StoredNames(const std::filesystem::path& scenario_folder = "");

  /// The way from the scenario's folder to `folder`. A way that leads through `/` would spell out an absolute path,
  /// so such a folder is called `elsewhere/N`, and whatever lies below it is named from there.
  std::filesystem::path of_folder(const std::filesystem::path& folder);
  /// The name of a file or a folder.
  std::string of(const std::filesystem::path& path);

 private:
  std::filesystem::path root_;
  std::vector<std::filesystem::path> elsewhere_;
};

}  // namespace attnsim
