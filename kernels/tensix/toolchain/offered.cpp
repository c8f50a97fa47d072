#include "kernels/tensix/toolchain/offered.h"

#include <algorithm>
#include <array>
#include <regex>
#include <sstream>

#include "base/text/text.h"
#include "kernels/tensix/toolchain/embedded.h"
#include "kernels/tensix/toolchain/toolchain.h"

namespace attnsim {
namespace {

constexpr std::size_t kListingColumns = 100;

/// The public name that a line of a header declares, or an empty string. It relies on the formatter, which starts
/// declarations in the first column and indents members and bodies.
std::string name_declared_by(const std::string& line) {
  static const std::regex declaration(R"((?:#define|struct|class|enum class|enum|using(?= \w+ =)) (\w+).*)"
                                      R"(|(?:ATTNSIM_\w+|static inline) [^(]*?(\w+)\(.*)"
                                      R"(|inline constexpr \S+ (\w+).*)");
  std::smatch match;
  if (!std::regex_match(line, match, declaration)) return {};
  return match.str(1) + match.str(2) + match.str(3);
}

NameGroup group_in(std::string_view header) {
  std::istringstream lines{std::string(header)};
  std::string line;
  std::getline(lines, line);
  NameGroup group = {line.substr(std::min(line.find_first_not_of("/* "), line.size()))};
  group.title.erase(std::min(group.title.find(". "), group.title.find_last_not_of("/*. ") + 1));

  bool is_internal = false;
  while (std::getline(lines, line)) {
    if (line == "namespace attnsim {" || line == "}  // namespace attnsim") is_internal = line.front() != '}';
    const std::string name = is_internal ? "" : name_declared_by(line);
    if (name.empty() || lowercase(name).starts_with("attnsim_") || std::ranges::count(group.names, name) != 0) continue;
    group.names.push_back(name);
  }
  return group;
}

std::vector<NameGroup> read_groups() {
  std::vector<NameGroup> groups;
  for (const EmbeddedFile& file : embedded_device_api()) {
    if (!file.name.ends_with(".h")) continue;
    NameGroup group = group_in(file.bytes);
    if (!group.names.empty()) groups.push_back(std::move(group));
  }
  return groups;
}

std::string paragraph(const NameGroup& group) {
  std::string text = group.title;
  std::size_t column = kListingColumns;
  for (const std::string& name : group.names) {
    if (column + 1 + name.size() > kListingColumns) {
      text += "\n ";
      column = 1;
    }
    text += ' ' + name;
    column += 1 + name.size();
  }
  return text + '\n';
}

}  // namespace

const std::vector<NameGroup>& offered_names() {
  static const std::vector<NameGroup> groups = read_groups();
  return groups;
}

std::vector<std::string> offered_include_paths() {
  constexpr std::string_view kFolder = "include/";
  constexpr std::array kOurOwn = {"include/attnsim/", "include/gnu/", "include/kernels/"};
  std::vector<std::string> paths;
  for (const EmbeddedFile& file : embedded_device_kit()) {
    const auto is_in = [&](std::string_view folder) { return file.name.starts_with(folder); };
    if (is_in(kFolder) && std::ranges::none_of(kOurOwn, is_in)) paths.emplace_back(file.name.substr(kFolder.size()));
  }
  std::ranges::sort(paths);
  return paths;
}

std::string api_listing() {
  std::string text;
  for (const NameGroup& group : offered_names()) text += paragraph(group) + '\n';
  return text + paragraph({"Include paths", offered_include_paths()});
}

}  // namespace attnsim
