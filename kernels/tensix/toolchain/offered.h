// What the device API offers, read from its embedded headers so that the two cannot differ.
#pragma once

#include <string>
#include <vector>

namespace attnsim {

/// The public names of one header, under the comment on its first line.
struct NameGroup {
  std::string title;
  std::vector<std::string> names;
};

const std::vector<NameGroup>& offered_names();
std::vector<std::string> offered_include_paths();

}  // namespace attnsim
