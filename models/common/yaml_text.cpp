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

}  // namespace

YAML::Node load_yaml(std::string_view bytes, const std::string& label) {
  if (bytes.size() > kMaxYamlMib << 20U)
    throw InputError(fmt::format("{} is larger than the limit of {} MiB", label, kMaxYamlMib));
  try {
    const std::string text = plain_text(bytes);
    refuse_second_document(text, label);
    const YAML::Node root = YAML::Load(text);
    if (int budget = kMaxYamlValues; is_within_limits(root, 0, budget)) return root;
  } catch (const YAML::Exception& error) {
    // That is how yaml-cpp says that its own limit on depth was reached.
    if (error.msg != YAML::ErrorMsg::BAD_FILE)
      throw InputError(fmt::format("{}:{}: {}", label, error.mark.line + 1, error.msg));
  }
  throw InputError(fmt::format("{} may nest {} deep and have {} values", label, kMaxYamlDepth, kMaxYamlValues));
}

}  // namespace attnsim
