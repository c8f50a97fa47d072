#include "models/common/yaml_text.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "models/common/error.h"
#include "models/common/saved_text.h"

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

}  // namespace

YAML::Node load_yaml(std::string_view bytes, const std::string& label) {
  if (bytes.size() > kMaxYamlMib << 20U)
    throw InputError(fmt::format("{} is larger than the limit of {} MiB", label, kMaxYamlMib));
  try {
    const YAML::Node root = YAML::Load(plain_text(bytes));
    if (int budget = kMaxYamlValues; is_within_limits(root, 0, budget)) return root;
  } catch (const YAML::Exception& error) {
    // That is how yaml-cpp says that its own limit on depth was reached.
    if (error.msg != YAML::ErrorMsg::BAD_FILE)
      throw InputError(fmt::format("{}:{}: {}", label, error.mark.line + 1, error.msg));
  }
  throw InputError(fmt::format("{} may nest {} deep and have {} values", label, kMaxYamlDepth, kMaxYamlValues));
}

}  // namespace attnsim
