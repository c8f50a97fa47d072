// A scenario as YAML: reading it, writing it, and finding the line that an error is about.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/files/files.h"
#include "base/text/text.h"
#include "base/text/yaml_text.h"
#include "kernels/tensix/program/overrides.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/scenario.h"

namespace attnsim {
namespace {

/// A single value as it is, and a list as "[a, b]".
std::string flat_text(const YAML::Node& node, const std::string& key) {
  if (node.IsScalar()) return node.Scalar();
  std::vector<std::string> items;
  for (const auto& item : node) {
    if (!node.IsSequence() || !item.IsScalar())
      throw InputError(fmt::format("{} must be a value or a list of values", key));
    items.push_back(item.Scalar());
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

/// Notes the line of each part of a program, down to `depth` steps below `path`.
void note_lines(const YAML::Node& node, const std::string& path, int depth, std::map<std::string, int>& lines) {
  constexpr std::size_t kMostLines = 10'000;
  if (depth == 0 || node.IsScalar()) return;
  std::size_t index = 0;
  for (const auto& item : node) {
    if (lines.size() >= kMostLines) return;
    const std::string inner = path + "." + (node.IsMap() ? lowercase(item.first.Scalar()) : std::to_string(index++));
    lines[inner] = (node.IsMap() ? item.first : static_cast<const YAML::Node&>(item)).Mark().line + 1;
    note_lines(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), inner, depth - 1, lines);
  }
}

}  // namespace

Scenario Scenario::parse(std::string_view yaml, const std::string& folder, const std::string& label) {
  Scenario scenario;
  scenario.folder_ = folder;
  scenario.label_ = label;
  const YAML::Node root = load_yaml(yaml, label);
  if (!root.IsMap() && !root.IsNull())
    throw InputError(fmt::format("{}:{}: a scenario is a map of `key: value` lines", label, root.Mark().line + 1));
  for (const auto& entry : root) {
    const std::string key = lowercase(entry.first.Scalar());
    const int line = entry.first.Mark().line + 1;
    if (!entry.second.IsNull() || !scenario.lines_.contains(key)) scenario.lines_[key] = line;
    try {
      scenario.read_entry(key, entry.second);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", label, line, error.what()));
    }
  }
  return scenario;
}

void Scenario::read_entry(const std::string& key, const YAML::Node& value) {
  const auto locate = [this](const std::string& path) { return *paths_.insert(path_from(folder_, path)).first; };
  if (value.IsNull()) {
    // YAML takes a last line such as `chip:h100` for a key with no value.
    if (key.find_first_of(":= ") != std::string::npos)
      throw InputError(fmt::format("'{}' is no key; write `key: value`, with a colon and a space", key));
    if (key != "format") blank_keys_.insert(key);
    return;
  }
  if (key == "<<") throw InputError("write the keys out; << is not read");
  if (key == "chip" && value.IsMap())
    throw InputError("chip is a name or a file; override a field as `chip.clock_mhz: 800`");
  if (values_.contains(key) || (key == "program" && program_)) throw InputError(key + " is given twice");
  if (key == "program") {
    note_lines(value, key, 3, lines_);
    program_ = std::make_shared<YAML::Node>(user_program::with_renamed_paths(value, key, locate));
    return;
  }
  if (is_program_key(key)) throw InputError(key + " is an override; in a file, write it inside `program:`");
  const std::string text = flat_text(value, key);
  if (key != "format") {
    values_[key] = names_a_file(key, text) ? locate(text) : text;
  } else if (integer_within(text, 1, INT32_MAX, key) > kScenarioFormatVersion) {
    throw InputError(fmt::format("format {} is newer than this attnsim reads ({})", text, kScenarioFormatVersion));
  }
}

std::string Scenario::to_yaml(const std::function<std::string(const std::string&)>& rename) const {
  YAML::Node root;
  root["format"] = kScenarioFormatVersion;
  for (const auto& [key, value] : values_) root[key] = rename && names_a_file(key, value) ? rename(value) : value;
  if (program_)
    root["program"] = rename ? user_program::with_renamed_paths(*program_, "program", rename) : YAML::Clone(*program_);
  return YAML::Dump(root) + "\n";
}

InputError Scenario::placed(const InputError& error) const {
  std::string key = lowercase(error.key());
  // A part of a program that has no line of its own takes that of the part around it.
  while (is_program_key(key) && !lines_.contains(key) && key.find('.') != std::string::npos) key.resize(key.rfind('.'));
  if (key.empty() || !lines_.contains(key)) return error;
  return {error.key(), fmt::format("{}:{}: {}", label_, lines_.at(key), error.what())};
}

}  // namespace attnsim
