#include "sim/scenario/scenario.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <span>

#include "base/error.h"
#include "base/files/files.h"
#include "base/text/text.h"
#include "base/text/yaml_text.h"
#include "sim/scenario/keys.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;
using Locate = std::function<std::string(const std::string&)>;

bool holds_a_path(std::string_view field, const std::string& value) {
  if (field == "kernel") return is_kernel_file(value);
  const bool has_data_extension = is_yaml_path(value) || has_extension(value, ".json") || has_extension(value, ".npy");
  if (field == "source" || field == "include_dirs") return true;
  if (field == "init" || field == "expect") return has_data_extension;
  const Key* key = find_key(all_keys(), field);
  if (key == nullptr) return false;
  return key->type.kind == KeyType::Kind::kPath ||
         (key->type.kind == KeyType::Kind::kNameOrPath && (has_data_extension || value.find('/') != std::string::npos));
}

/// Empty for the members that have the user's names, which mean nothing here.
std::string field_within(std::string_view parent, std::string_view member) {
  return parent == "defines" || parent == "named_args" ? "" : lowercase(member);
}

std::string field_of(std::string_view key) {
  std::string field = lowercase(key);
  if (!field.starts_with("program.")) return field;
  for (const std::string& step : split(key, ".")) field = field_within(field, step);
  return field;
}

/// A copy with its paths located and its aliases expanded, so that an override changes one place only.
YAML::Node resolved(const YAML::Node& node, const std::string& field, const Locate& locate) {
  if (node.IsScalar()) return YAML::Node(holds_a_path(field, node.Scalar()) ? locate(node.Scalar()) : node.Scalar());
  YAML::Node copy(node.Type());
  for (const auto& item : node) {
    if (node.IsSequence()) {
      copy.push_back(resolved(item, field, locate));
    } else {
      const std::string& name = item.first.Scalar();
      copy.force_insert(name, resolved(item.second, field_within(field, name), locate));
    }
  }
  return copy;
}

/// The emitter leaves such text unquoted, and at the start of a line it would end the document.
std::string program_text(const YAML::Node& program) {
  std::string text = YAML::Dump(program);
  for (const std::string marker : {"---", "..."}) {
    if (text.starts_with(marker) || text.find('\n' + marker) != std::string::npos)
      throw InputError(fmt::format("program has a field that begins with '{}'", marker));
  }
  return text;
}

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

/// How the map spells a field, whose letter case is free.
std::string spelling_in(const YAML::Node& map, const std::string& field) {
  for (const auto& member : map) {
    if (lowercase(member.first.Scalar()) == lowercase(field)) return member.first.Scalar();
  }
  return field;
}

/// Fields alternate with indices and the user's names, as in kernels.0.defines.N.
void assign_at(YAML::Node node, std::span<const std::string> path, bool is_field, const YAML::Node& value,
               const std::string& key) {
  const std::string step = is_field && node.IsMap() ? spelling_in(node, path.front()) : path.front();
  if (node.IsSequence()) {
    const bool may_append = path.size() == 1 || node.size() == 0;
    const std::size_t index = integer_within(step, 0, std::ssize(node) - (may_append ? 0 : 1), "the index in " + key);
    if (path.size() > 1) return assign_at(node[index], path.subspan(1), true, value, key);
    node[index] = value;
  } else if (node.IsScalar()) {
    throw InputError(fmt::format("{}: there is no '{}' inside a single value", key, step));
  } else if (path.size() > 1) {
    assign_at(node[step], path.subspan(1), !is_field, value, key);
  } else if (value.IsNull()) {
    node.remove(step);
  } else {
    node[step] = value;
  }
}

/// Setting a field of a misspelt buffer would make a second buffer, and leave the first as it was.
void check_buffer_name(const YAML::Node& program, const std::vector<std::string>& path) {
  if (path.size() < 4 || lowercase(path[1]) != "buffers" || !program.IsMap()) return;
  const YAML::Node buffers = program[spelling_in(program, "buffers")];
  if (!buffers || !buffers.IsMap() || buffers[path[2]]) return;
  std::vector<std::string> names;
  for (const auto& buffer : buffers) names.push_back(buffer.first.Scalar());
  throw InputError(fmt::format("the program has no buffer '{0}'{1} (to add one, give program.buffers.{0}={{...}})",
                               path[2], suggestion(path[2], names)));
}

void note_lines(const YAML::Node& node, const std::string& path, int depth, std::map<std::string, int>& lines) {
  constexpr std::size_t kMostLines = 10'000;
  if (depth == 0 || node.IsScalar()) return;
  std::size_t index = 0;
  for (const auto& item : node) {
    if (lines.size() == kMostLines) return;
    const std::string inner = path + "." + (node.IsMap() ? item.first.Scalar() : std::to_string(index++));
    lines[inner] = (node.IsMap() ? item.first : static_cast<const YAML::Node&>(item)).Mark().line + 1;
    note_lines(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), inner, depth - 1, lines);
  }
}

template <typename Action>
auto naming_yaml_errors(const std::string& label, Action action) {
  try {
    return action();
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}: {}", label, error.mark.line + 1, error.msg));
  }
}

}  // namespace

std::string scenario_file_named_by(const std::string& path) {
  return is_yaml_path(path) ? path : (fs::path(path) / kScenarioFileName).string();
}

bool names_a_file(std::string_view key, const std::string& value) { return holds_a_path(field_of(key), value); }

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

Scenario Scenario::parse(std::string_view yaml, const std::string& folder, const std::string& label) {
  Scenario scenario;
  scenario.folder_ = folder;
  scenario.label_ = label;
  const Locate locate = [&](const std::string& path) { return *scenario.paths_.insert(path_from(folder, path)).first; };
  const YAML::Node root = load_yaml(yaml, label);
  if (!root.IsMap() && !root.IsNull())
    throw InputError(fmt::format("{}:{}: a scenario is a map of `key: value` lines", label, root.Mark().line + 1));
  for (const auto& entry : root) {
    const std::string key = lowercase(entry.first.Scalar());
    if (entry.second.IsNull()) {
      // YAML takes a last line such as `chip:h100` for a key with no value.
      if (key.find_first_of(":= ") != std::string::npos) {
        throw InputError(fmt::format("{}:{}: '{}' is no key; write `key: value`, with a colon and a space", label,
                                     entry.first.Mark().line + 1, key));
      }
      scenario.blank_keys_[key] = fmt::format("{}:{}: ", label, entry.first.Mark().line + 1);
      continue;
    }
    const YAML::Node value = resolved(entry.second, key, locate);
    if (key == "format") {
      if (integer_within(flat_text(value, key), 1, INT32_MAX, "format") <= kScenarioFormatVersion) continue;
      throw InputError(fmt::format("{} has format {}, newer than this attnsim reads ({})", label, value.Scalar(),
                                   kScenarioFormatVersion));
    }
    if (key == "chip" && value.IsMap()) {
      throw InputError(fmt::format("{}:{}: chip is a name or a file; override a field as `chip.clock_mhz: 800`", label,
                                   entry.first.Mark().line + 1));
    }
    if (key == "<<")
      throw InputError(fmt::format("{}:{}: write the keys out; << is not read", label, entry.first.Mark().line + 1));
    if (key == "program") {
      note_lines(entry.second, key, 3, scenario.lines_);
    } else {
      scenario.lines_[key] = entry.first.Mark().line + 1;
    }
    if (!scenario.values_.emplace(key, key == "program" ? program_text(value) : flat_text(value, key)).second) {
      throw InputError(fmt::format("{}:{}: {} is given twice", label, entry.first.Mark().line + 1, key));
    }
  }
  return scenario;
}

/// A path on the command line leads from the working directory, or else from the scenario file.
std::string Scenario::locate(const std::string& path) {
  std::error_code error;
  const bool is_beside = !fs::exists(path, error) && fs::exists(fs::path(folder_) / path, error);
  const std::string found = path_from(is_beside ? folder_ : "", path);
  paths_.insert(found);
  return *overriding_paths_.insert(found).first;
}

void Scenario::set(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("'{}' is not key=value", assignment));
  const std::string key(trimmed(std::string_view(assignment).substr(0, equals)));
  const std::string text(trimmed(std::string_view(assignment).substr(equals + 1)));
  const std::string lower = lowercase(key);
  lines_.erase(lower);
  if (lower != "program" && !lower.starts_with("program.")) {
    if (text.empty()) {
      values_.erase(lower);
      blank_keys_.try_emplace(lower);
    } else {
      values_[lower] = names_a_file(lower, text) ? locate(text) : text;
    }
    return;
  }
  std::erase_if(lines_, [](const auto& line) { return line.first.starts_with("program."); });
  const std::vector<std::string> path = split(key, ".");
  if (path.size() > kMaxYamlDepth) throw InputError(fmt::format("{} nests deeper than {}", key, kMaxYamlDepth));
  if (path.size() > 1 && !values_.contains("program"))
    throw InputError(key + " overrides a program, but the scenario has none");
  naming_yaml_errors(key, [&] {
    const std::string field = field_of(parse_integer(path.back()) ? key.substr(0, key.rfind('.')) : key);
    // YAML reserves these at the start of a value, but a name may begin with them.
    const YAML::Node given = text.starts_with('@') || text.starts_with('`') ? YAML::Node(text) : load_yaml(text, key);
    const YAML::Node value = resolved(given, field, [this](const std::string& file) { return locate(file); });
    YAML::Node program = path.size() == 1 ? value : YAML::Load(values_["program"]);
    check_buffer_name(program, path);
    if (path.size() > 1) assign_at(program, std::span(path).subspan(1), true, value, key);
    values_["program"] = program_text(program);
  });
}

std::string Scenario::placed(const std::string& message) const {
  const std::string first_line = message.substr(0, message.find('\n'));
  const auto says = [&](const std::string& words) { return first_line.find(words) != std::string::npos; };
  // A path comes after those that it extends, so the longest wins.
  int number = 0;
  for (const auto& line : lines_) {
    const std::string& key = line.first;
    const std::string name = key.starts_with("chip.") ? "field '" + key.substr(5) : "key '" + key;
    const bool is_named = first_line.starts_with(key + " ") || first_line.starts_with(key + "=") || says(name + "'") ||
                          says("unknown " + key + " '") || (key.starts_with("program.") && says(key));
    if (is_named) number = line.second;
  }
  // A chip file that has the same mistake has said where.
  return number == 0 || says(".yaml:") ? message : fmt::format("{}:{}: {}", label_, number, message);
}

std::string Scenario::to_yaml() const {
  YAML::Node root;
  root["format"] = kScenarioFormatVersion;
  for (const auto& entry : values_)
    root[entry.first] = entry.first == "program" ? YAML::Load(entry.second) : YAML::Node(entry.second);
  return YAML::Dump(root) + "\n";
}

}  // namespace attnsim
