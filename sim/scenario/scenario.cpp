// A scenario from the command line: its arguments and overrides. scenario_file.cpp reads and writes the YAML.
#include "sim/scenario/scenario.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>

#include "base/files/files.h"
#include "base/text/text.h"
#include "base/text/yaml_text.h"
#include "kernels/tensix/program/overrides.h"
#include "sim/scenario/keys.h"

namespace attnsim {

namespace fs = std::filesystem;

std::string scenario_file_named_by(const std::string& path) {
  return is_yaml_path(path) ? path : (fs::path(path) / kScenarioFileName).string();
}

bool is_program_key(std::string_view key) { return lowercase(key.substr(0, key.find('.'))) == "program"; }

Scenario Scenario::from_arguments(const std::vector<std::string>& arguments) {
  const auto is_file = [](const std::string& argument) {
    std::error_code error;
    return argument.find('=') == std::string::npos || fs::is_regular_file(argument, error);
  };
  const auto file = std::ranges::find_if(arguments, is_file);
  if (std::ranges::count_if(arguments, is_file) > 1) {
    throw InputError(fmt::format("'{}' is neither the one scenario file nor key=value",
                                 *std::find_if(file + 1, arguments.end(), is_file)));
  }
  Scenario scenario;
  if (file != arguments.end()) {
    std::error_code error;
    const fs::path path = fs::is_directory(*file, error) ? fs::path(*file) / kScenarioFileName : fs::path(*file);
    scenario = parse(read_file(path, kMaxYamlMib), path.parent_path(), path);
    scenario.paths_.insert(path);
  }
  for (const std::string& argument : arguments) {
    if (!is_file(argument)) scenario.set(argument);
  }
  return scenario;
}

/// A path on the command line leads from the working directory, or else from the scenario file.
std::string Scenario::locate_override(const std::string& path) {
  std::error_code error;
  const bool is_beside = !fs::exists(path, error) && fs::exists(fs::path(folder_) / path, error);
  const std::string found = path_from(is_beside ? folder_ : "", path);
  paths_.insert(found);
  return *overriding_paths_.insert(found).first;
}

void Scenario::set(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("'{}' is not key=value", assignment));
  const std::string given(trimmed(std::string_view(assignment).substr(0, equals)));
  const std::string text(trimmed(std::string_view(assignment).substr(equals + 1)));
  if (is_program_key(given)) return set_in_program(given, text);
  const std::string key = lowercase(given);
  lines_.erase(key);
  if (text.empty()) {
    values_.erase(key);
    blank_keys_.insert(key);
  } else {
    values_[key] = names_a_file(key, text) ? locate_override(text) : text;
  }
}

void Scenario::set_in_program(const std::string& key, const std::string& text) {
  if (!program_ && key.find('.') != std::string::npos)
    throw InputError(key + " overrides a program, but the scenario has none");
  // A mistake may now be the override's, so no line of the file can be blamed.
  std::erase_if(lines_, [](const auto& line) { return is_program_key(line.first); });
  // YAML reserves these at the start of a value, but a name may begin with them.
  const YAML::Node given = text.starts_with('@') || text.starts_with('`') ? YAML::Node(text) : load_yaml(text, key);
  const YAML::Node value =
      user_program::with_renamed_paths(given, key, [this](const std::string& path) { return locate_override(path); });
  program_ = std::make_shared<YAML::Node>(user_program::with_override(program_ ? *program_ : YAML::Node(), key, value));
}

}  // namespace attnsim
