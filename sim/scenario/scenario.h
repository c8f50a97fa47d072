// What to simulate: a flat map of keys and perhaps a program, from a YAML file and from `key=value` overrides.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace YAML {
class Node;
}

namespace attnsim {

inline constexpr int kScenarioFormatVersion = 1;
/// The file that is meant where a folder is given as a scenario.
inline constexpr const char* kScenarioFileName = "scenario.yaml";

/// `path` if it names a YAML file, and else the scenario in that folder. Neither needs to exist yet.
std::string scenario_file_named_by(const std::string& path);

/// Whether `key` is `program`, or a path into it such as `program.kernels.0.cores`, in any letter case.
bool is_program_key(std::string_view key);

/// Every function here throws InputError for what the user wrote wrongly.
class Scenario {
 public:
  /// Takes at most one scenario file, and any number of `key=value`, in any order.
  static Scenario from_arguments(const std::vector<std::string>& arguments);
  /// Reads a scenario file's text. Its paths lead from `folder`, and `label` names it in errors.
  static Scenario parse(std::string_view yaml, const std::string& folder, const std::string& label);

  /// Applies `key=value`, where the key may be a path into the program. An empty value restores the default.
  void set(const std::string& assignment);

  /// Every key but `program`. Lists are written "[a, b]", and paths lead from the working directory.
  const std::map<std::string, std::string>& values() const { return values_; }
  /// The value of `program`. Null if there is none.
  const std::shared_ptr<const YAML::Node>& program() const { return program_; }
  /// The keys that were given with no value.
  const std::set<std::string>& blank_keys() const { return blank_keys_; }
  /// The folder of the scenario's file; empty for the working directory.
  const std::string& folder() const { return folder_; }
  /// The files that `set` was given.
  const std::set<std::string>& overriding_paths() const { return overriding_paths_; }
  /// The scenario's own file, and every file or folder that a value names.
  const std::set<std::string>& paths() const { return paths_; }

  /// The text of a scenario file. If `rename` is given, it gives each path a new name.
  std::string to_yaml(const std::function<std::string(const std::string&)>& rename = nullptr) const;
  /// The error with "FILE:LINE: " before its message, if the scenario's file gives the key that it is about.
  InputError placed(const InputError& error) const;

 private:
  void read_entry(const std::string& key, const YAML::Node& value);
  void set_in_program(const std::string& key, const std::string& text);
  std::string locate_override(const std::string& path);

  std::map<std::string, std::string> values_;
  std::shared_ptr<const YAML::Node> program_;  ///< Copies of a scenario share it, so a change replaces it whole.
  std::set<std::string> blank_keys_;
  std::string folder_;
  std::set<std::string> overriding_paths_;
  std::set<std::string> paths_;
  std::string label_;
  std::map<std::string, int> lines_;  ///< The file's line for each key, and for the paths into its program.
};

}  // namespace attnsim
