#include "kernels/plan/inputs.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/files/files.h"
#include "base/files/mapped_part.h"
#include "base/text/text.h"
#include "base/text/yaml_text.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSourcePrefix = "source/";

std::string prefix_of_parts(const std::string& path) { return "part/" + path + "@"; }

std::string read_input(const std::string& path) {
  return is_yaml_path(path) ? read_file(path, kMaxYamlMib) : read_file(path);
}

}  // namespace

Inputs::Inputs(const Archive& archive, std::set<std::string> named_by_user)
    : archive_(&archive), named_by_user_(std::move(named_by_user)) {}

const std::string& Inputs::file(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  if (from_disk(path)) {
    const std::string& text = files_.emplace(path, read_input(path)).first->second;
    disk_paths_.insert(path);
    return text;
  }
  const auto stored = archive_->find(name_of_file(path));
  if (stored == archive_->end()) throw InputError(fmt::format("the trace does not hold '{}'", path));
  return files_.emplace(path, stored->second).first->second;
}

const std::string& Inputs::file(const std::string& path, const Excerpt& excerpt) {
  excerpts_.try_emplace(path, excerpt);
  return file(path);
}

std::string Inputs::name_of_part(const std::string& path, std::uint64_t offset, std::uint64_t size) {
  return fmt::format("{}{}+{}", prefix_of_parts(path), offset, size);
}

Inputs::Part Inputs::part(const std::string& path, std::uint64_t offset, std::uint64_t size) {
  const PartPlace place = {path, offset, size};
  if (const auto known = parts_.find(place); known != parts_.end()) return known->second;
  if (from_disk(path)) {
    const Part bytes = mapped_part(path, offset, size);
    disk_paths_.insert(path);
    return parts_[place] = bytes;
  }
  const auto stored = archive_->find(name_of_part(path, offset, size));
  if (stored == archive_->end() || stored->second.size() != size) {
    throw InputError(fmt::format(
        "the trace holds only the parts of '{}' that its run read; name the file again to read others", path));
  }
  const auto copy = std::make_shared<std::pair<std::string, std::string_view>>(stored->second, "");
  copy->second = copy->first;
  return parts_[place] = Part(copy, &copy->second);
}

bool Inputs::exists(const std::string& path) const {
  std::error_code error;
  if (from_disk(path)) return fs::exists(path, error);
  const auto part = archive_->lower_bound(prefix_of_parts(path));
  return archive_->contains(name_of_file(path)) ||
         (part != archive_->end() && part->first.starts_with(prefix_of_parts(path)));
}

std::string Inputs::path_within(const std::string& folder, const std::string& name) {
  std::string path = path_from(folder, name);
  if (from_disk(folder)) named_by_user_.insert(path);
  return path;
}

std::string Inputs::path_beside(const std::string& file, const std::string& name) {
  std::string path = path_from(fs::path(file).parent_path(), name);
  if (from_disk(file)) named_by_user_.insert(path);
  return path;
}

const std::string& Inputs::keep_source(const fs::path& path, const std::string& text, const fs::path& main) {
  note_disk_path(path);
  const fs::path folder = fs::absolute(main).parent_path();
  const fs::path beside = path.lexically_relative(folder);
  const bool leads_from_main = path.string().starts_with((folder / "").string());
  const fs::path name = leads_from_main ? names.of_folder(folder) / beside : fs::path(names.of(path));
  return keep_named_source(name.lexically_normal(), text);
}

const std::string& Inputs::keep_named_source(const std::string& name, const std::string& text) {
  return code_[std::string(kSourcePrefix) + name] = text;
}

std::map<std::string, std::string> Inputs::sources_in(const Archive& archive) {
  std::map<std::string, std::string> sources;
  for (const auto& entry : archive) {
    if (entry.first.starts_with(kSourcePrefix)) sources.emplace(entry.first.substr(kSourcePrefix.size()), entry.second);
  }
  return sources;
}

}  // namespace attnsim
