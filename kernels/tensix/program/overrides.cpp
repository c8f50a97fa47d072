#include "kernels/tensix/program/overrides.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <span>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"
#include "base/text/yaml_text.h"

namespace attnsim::user_program {
namespace {

/// The field that `member` of the field `parent` is. Empty for a macro or a named argument, whose name is the user's.
std::string field_within(std::string_view parent, std::string_view member) {
  return parent == "defines" || parent == "named_args" ? "" : lowercase(member);
}

/// The last field on the way to `key`. An index into a list is no field.
std::string field_at(std::string_view key) {
  std::string field;
  for (const std::string& step : split(key, ".")) {
    if (!parse_integer(step)) field = field_within(field, step);
  }
  return field;
}

bool is_path_in(std::string_view field, const std::string& value) {
  return field == "source" || field == "include_dirs" ||
         ((field == "init" || field == "expect") && has_extension(value, ".npy"));
}

YAML::Node renamed_copy(const YAML::Node& node, const std::string& field, const RenamePath& rename) {
  if (node.IsScalar()) return YAML::Node(is_path_in(field, node.Scalar()) ? rename(node.Scalar()) : node.Scalar());
  YAML::Node copy(node.Type());
  for (const auto& item : node) {
    if (node.IsSequence()) {
      copy.push_back(renamed_copy(item, field, rename));
    } else {
      const std::string& name = item.first.Scalar();
      copy.force_insert(name, renamed_copy(item.second, field_within(field, name), rename));
    }
  }
  return copy;
}

/// How the map spells a field, whose letter case is free.
std::string spelling_in(const YAML::Node& map, const std::string& field) {
  for (const auto& member : map) {
    if (lowercase(member.first.Scalar()) == lowercase(field)) return member.first.Scalar();
  }
  return field;
}

/// Along `path`, fields alternate with indices and the user's names, as in kernels.0.defines.N. Only fields ignore
/// case.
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

}  // namespace

bool is_path(std::string_view key, const std::string& value) { return is_path_in(field_at(key), value); }

YAML::Node with_renamed_paths(const YAML::Node& part, std::string_view key, const RenamePath& rename) {
  return renamed_copy(part, field_at(key), rename);
}

YAML::Node with_override(const YAML::Node& program, const std::string& key, const YAML::Node& value) try {
  const std::vector<std::string> path = split(key, ".");
  if (path.size() > kMaxYamlDepth) throw InputError(fmt::format("{} nests deeper than {}", key, kMaxYamlDepth));
  if (path.size() == 1) return value;
  check_buffer_name(program, path);
  const YAML::Node changed = YAML::Clone(program);
  assign_at(changed, std::span(path).subspan(1), true, value, key);
  return changed;
} catch (const YAML::Exception& error) {
  throw InputError(fmt::format("{}: {}", key, error.msg));
}

}  // namespace attnsim::user_program
