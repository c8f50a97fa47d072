// Parses YAML that may be untrusted, within limits on its size and depth.
#pragma once

#include <string>
#include <string_view>

namespace YAML {
class Node;
}

namespace attnsim {

inline constexpr std::size_t kMaxYamlMib = 1;
inline constexpr int kMaxYamlDepth = 16;
inline constexpr int kMaxYamlValues = 200'000;  ///< With aliases expanded.

/// Throws an InputError that starts with `label`, and with the line if there is one to blame.
YAML::Node load_yaml(std::string_view bytes, const std::string& label);

}  // namespace attnsim
