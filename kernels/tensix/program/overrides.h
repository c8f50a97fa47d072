// Changes to a `program:` description before it is read: overrides of its fields, and new names for its files.
// A `key` here is a path into the description, such as "program.kernels.0.source".
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace YAML {
class Node;
}

namespace attnsim::user_program {

using RenamePath = std::function<std::string(const std::string&)>;

/// Whether `value` is a path when it stands at `key`.
bool is_path(std::string_view key, const std::string& value);

/// A copy of the part of a description that stands at `key`, with each path renamed. YAML's aliases are expanded, so
/// that a later override changes one place only.
YAML::Node with_renamed_paths(const YAML::Node& part, std::string_view key, const RenamePath& rename);

/// A copy of `program` with `value` at `key`. A null value removes the field. Throws InputError.
YAML::Node with_override(const YAML::Node& program, const std::string& key, const YAML::Node& value);

}  // namespace attnsim::user_program
