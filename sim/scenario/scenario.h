// What to simulate: a flat map of keys, from a YAML file and from `key=value` overrides.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace attnsim {

inline constexpr int kScenarioFormatVersion = 1;
/// The file that is meant where a folder is given as a scenario.
inline constexpr const char* kScenarioFileName = "scenario.yaml";

/// By the name alone, since it may not exist yet: a YAML file itself, or else that folder's scenario.
std::string scenario_file_named_by(const std::string& path);

/// Whether the value of that key, which may lead into a program, is a path.
bool names_a_file(std::string_view key, const std::string& value);

/// Everything here throws InputError.
class Scenario {
 public:
  /// At most one scenario file, and any number of `key=value`, in any order.
  static Scenario from_arguments(const std::vector<std::string>& arguments);
  /// Paths in the text are taken relative to `folder`. `label` names it in errors.
  static Scenario parse(std::string_view yaml, const std::string& folder, const std::string& label);

  /// `key=value`, where the key may be a path into the program. An empty value restores the default.
  void set(const std::string& assignment);

  /// Lists are "[a, b]", `program` is YAML, and paths lead from the working directory.
  const std::map<std::string, std::string>& values() const { return values_; }
  /// The folder of the scenario's file; empty for the working directory.
  const std::string& folder() const { return folder_; }
  /// The files that `set` was given.
  const std::set<std::string>& overriding_paths() const { return overriding_paths_; }
  /// The scenario's own file, and every file or folder that a value names.
  const std::set<std::string>& paths() const { return paths_; }
  /// Keys that were given with no value, each with its "FILE:LINE: " if it has one.
  const std::map<std::string, std::string>& blank_keys() const { return blank_keys_; }
  std::string to_yaml() const;
  /// The message after "FILE:LINE: ", if it is about a key that the file gives.
  std::string placed(const std::string& message) const;

 private:
  std::string locate(const std::string& path);

  std::map<std::string, std::string> values_;
  std::map<std::string, std::string> blank_keys_;
  std::string folder_;
  std::set<std::string> overriding_paths_;
  std::set<std::string> paths_;
  std::string label_;
  std::map<std::string, int> lines_;  ///< Of the file's keys, and of the paths into its program.
};

}  // namespace attnsim
