#include "kernels/plan/source_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text/text.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> includes_in(std::string_view text) {
  std::vector<fs::path> names;
  for (const std::string& line : split(without_bom(text), "\n")) {
    if (!line.starts_with('#') || !trimmed(std::string_view(line).substr(1)).starts_with("include")) continue;
    const std::vector<std::string> pieces = split(line, "\"<>");
    if (pieces.size() > 1) names.push_back(fs::path(pieces[1]).lexically_normal());
  }
  return names;
}

/// The folder from which `tail` leads to `path`, if there is one.
std::optional<fs::path> folder_before(const fs::path& path, const fs::path& tail) {
  const std::string ending = "/" + tail.string();
  const std::string whole = path.string();
  if (!whole.ends_with(ending)) return std::nullopt;
  return whole.substr(0, std::max<std::size_t>(whole.size() - ending.size(), 1));
}

fs::path common_folder(const std::set<fs::path>& folders) {
  fs::path common;
  // They are sorted, so the first and the last differ most.
  const auto end = std::ranges::mismatch(*folders.begin(), *folders.rbegin()).in1;
  for (auto step = folders.begin()->begin(); step != end; ++step) common /= *step;
  return common;
}

std::string plain_name(const fs::path& step) {
  std::string name = step.string().substr(0, 200);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.' && letter != '-'; }, '_');
  return name.empty() || name.starts_with('.') ? "_" + name : name;
}

fs::path plain_path_below(const fs::path& root, const fs::path& path) {
  fs::path plain;
  for (auto step = std::ranges::mismatch(root, path).in2; step != path.end(); ++step) plain /= plain_name(*step);
  return plain;
}

/// A stand-in for the scenario's folder, from which the recorded names lead. It lies deep enough for each `..`, and
/// has its real name if an include spells that out.
fs::path scenario_folder_for(const std::map<std::string, std::string>& sources) {
  std::ptrdiff_t depth = 0;
  fs::path real_name;
  for (const auto& [name, text] : sources) {
    const fs::path path = name;
    depth = std::max(depth, std::ranges::count(path, ".."));
    for (const fs::path& included : includes_in(text)) {
      if (included.string().starts_with("..") || sources.contains((path.parent_path() / included).lexically_normal()))
        continue;
      for (const auto& source : sources) real_name = folder_before(included, source.first).value_or(real_name);
    }
  }
  fs::path folder = "/";
  for (auto level = std::distance(real_name.begin(), real_name.end()); level < depth; ++level) folder /= "scenario";
  return folder / real_name;
}

struct Includes {
  bool need_folders = false;
  std::set<fs::path> search_folders;  ///< Where the headers are that do not lie beside their includer.

  explicit Includes(const std::map<std::string, std::string>& sources) {
    std::multimap<fs::path, fs::path> by_name;
    for (const auto& source : sources) {
      const fs::path path = source.first;
      need_folders |= by_name.contains(path.filename());
      by_name.emplace(path.filename(), path);
    }
    for (const auto& [path, text] : sources) {
      for (const fs::path& name : includes_in(text)) {
        const auto [first, last] = by_name.equal_range(name.filename());
        const bool is_beside = sources.contains((fs::path(path).parent_path() / name).lexically_normal());
        need_folders |= is_beside && name.has_parent_path();
        for (auto header = first; header != last && !is_beside; ++header) {
          const std::optional<fs::path> folder = folder_before(header->second, name);
          if (!folder) continue;
          need_folders |= name.has_parent_path();
          search_folders.insert(*folder);
          break;
        }
      }
    }
  }
};

}  // namespace

SourceLayout::SourceLayout(const std::map<std::string, std::string>& recorded) {
  if (recorded.empty()) return;
  const fs::path scenario = scenario_folder_for(recorded);
  const auto path_of = [&](const std::string& name) { return (scenario / name).lexically_normal(); };
  std::map<std::string, std::string> sources;
  for (const auto& [name, text] : recorded) sources.emplace(path_of(name), text);
  const Includes includes(sources);
  std::set<fs::path> folders = includes.search_folders;
  for (const auto& source : sources) folders.insert(fs::path(source.first).parent_path());
  const fs::path root = common_folder(folders);
  const auto folder_for = [&](const fs::path& folder) {
    return includes.need_folders ? plain_path_below(root, folder) : fs::path();
  };
  for (const fs::path& folder : includes.search_folders) include_dirs_.insert(folder_for(folder));

  std::set<fs::path> taken;
  for (const auto& source : recorded) {
    const fs::path path = path_of(source.first);
    fs::path place = folder_for(path.parent_path()) / plain_name(path.filename());
    while (!taken.insert(place).second)
      place.replace_filename(fmt::format("{}_{}", places_.size() + 1, place.filename().string()));
    places_.emplace(source.first, place);
  }
}

std::vector<fs::path> SourceLayout::include_dirs_of(const fs::path& source) const {
  std::optional<fs::path> root;
  for (const auto& place : places_) {
    const std::optional<fs::path> folder = folder_before(fs::absolute(source).lexically_normal(), place.second);
    if (folder && (!root || *folder < *root)) root = folder;
  }
  if (!root) return {};
  std::vector<fs::path> folders;
  for (const fs::path& folder : include_dirs_) {
    std::error_code error;
    if (fs::is_directory(*root / folder, error)) folders.push_back(*root / folder);
  }
  return folders;
}

}  // namespace attnsim
