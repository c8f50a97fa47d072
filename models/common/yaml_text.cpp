#include "models/common/yaml_text.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <sstream>

#include "models/common/error.h"
#include "models/common/saved_text.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

bool is_within_limits(const YAML::Node& node, int depth, int& budget) {
  if (depth > kMaxYamlDepth || --budget < 0) return false;
  for (const auto& item : node) {
    if (node.IsMap() && !is_within_limits(item.first, depth + 1, budget)) return false;
    if (!is_within_limits(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), depth + 1, budget))
      return false;
  }
  return true;
}

/// YAML::Load would drop it without a word.
void refuse_second_document(const std::string& text, const std::string& label) {
  std::istringstream lines(text);
  bool has_content = false;
  bool has_ended = false;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if ((line + " ").starts_with("--- ") || (line + " ").starts_with("... ")) {
      has_ended = has_content;
      line.erase(0, 3);
    }
    if (trimmed(line).empty() || trimmed(line).starts_with('#') || line.starts_with('%')) continue;
    if (has_ended)
      throw InputError(fmt::format("{}:{}: this is a second YAML document; a file holds one", label, number));
    has_content = true;
  }
}

/// YAML reads on past a line such as `kv_len:1024` or `kv_len=1024`, and fails at a later one.
void refuse_joined_value(const std::string& text, int failed_line, const std::string& label) {
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; number <= failed_line && std::getline(lines, line); ++number) {
    const std::size_t end = lowercase(line).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.");
    if (end == 0 || end == std::string::npos || (line[end] != ':' && line[end] != '=')) continue;
    if (line[end] == ':' && (end + 1 == line.size() || line[end + 1] == ' ' || line[end + 1] == '\t')) continue;
    throw InputError(
        fmt::format("{}:{}: write `{}: VALUE`, with a colon and a space", label, number, line.substr(0, end)));
  }
}

}  // namespace

YAML::Node load_yaml(std::string_view bytes, const std::string& label) {
  if (bytes.size() > kMaxYamlMib << 20U)
    throw InputError(fmt::format("{} is larger than the limit of {} MiB", label, kMaxYamlMib));
  const std::string text = plain_text(bytes);
  try {
    refuse_second_document(text, label);
    const YAML::Node root = YAML::Load(text);
    if (int budget = kMaxYamlValues; is_within_limits(root, 0, budget)) return root;
  } catch (const YAML::Exception& error) {
    refuse_joined_value(text, error.mark.line + 1, label);
    // That is how yaml-cpp says that its own limit on depth was reached.
    if (error.msg != YAML::ErrorMsg::BAD_FILE)
      throw InputError(fmt::format("{}:{}: {}", label, error.mark.line + 1, error.msg));
  }
  throw InputError(fmt::format("{} may nest {} deep and have {} values", label, kMaxYamlDepth, kMaxYamlValues));
}

}  // namespace attnsim
