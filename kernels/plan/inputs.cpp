#include "kernels/plan/inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/files/files.h"
#include "base/text/text.h"
#include "base/text/yaml_text.h"
#include "kernels/plan/source_layout.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSourcePrefix = "source/";

std::string binary_name(const BuildRequest& request) { return "binary/" + build_key(request); }

/// As the compiler is given them: absolute, and with a slash at the end.
std::set<std::string> folders_of(const BuildRequest& request) {
  std::set<std::string> folders = {fs::absolute(request.source).remove_filename()};
  for (const fs::path& folder : request.include_dirs) folders.insert(fs::absolute(folder.empty() ? "." : folder) / "");
  return folders;
}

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

const std::string& Inputs::keep_source(const fs::path& path, const std::string& text, const fs::path& main) {
  disk_paths_.insert(path);
  const fs::path folder = fs::absolute(main).parent_path();
  const fs::path beside = path.lexically_relative(folder);
  const bool leads_from_main = path.string().starts_with((folder / "").string());
  const fs::path name = leads_from_main ? names.of_folder(folder) / beside : fs::path(names.of(path));
  return code_[std::string(kSourcePrefix) + name.lexically_normal().string()] = text;
}

Binary Inputs::archived(const BuildRequest& request) const {
  const auto stored = archive_->find(binary_name(request));
  if (stored == archive_->end()) {
    throw InputError(
        fmt::format("this change needs '{}' compiled again, and a replay never compiles what a trace brings. "
                    "Extract the sources with `attnsim export --sources`, read them, and name the file in an "
                    "override such as reader=FILE, or in a program program.kernels.N.source=FILE, where N counts its "
                    "kernels from 0",
                    request.source.filename().string()));
  }
  return {stored->second, sources_in(*archive_)};
}

std::map<std::string, std::string> Inputs::sources_in(const Archive& archive) {
  std::map<std::string, std::string> sources;
  for (const auto& entry : archive) {
    if (entry.first.starts_with(kSourcePrefix)) sources.emplace(entry.first.substr(kSourcePrefix.size()), entry.second);
  }
  return sources;
}

void Inputs::prefer_extracted_headers(std::vector<BuildRequest>& requests) const {
  const SourceLayout layout(sources_in(*archive_));
  for (BuildRequest& request : requests) {
    const std::vector<std::filesystem::path> folders = layout.include_dirs_of(request.source);
    request.include_dirs.insert(request.include_dirs.begin(), folders.begin(), folders.end());
  }
}

void Inputs::name_folders(std::vector<BuildRequest>& requests) {
  for (BuildRequest& request : requests) {
    request.folder_names["/"] = "";  // For the headers of the compiler and its library.
    for (const std::string& folder : folders_of(request)) request.folder_names[folder] = names.of_folder(folder) / "";
  }
}

BuildRequest Inputs::as_stored(BuildRequest request) {
  request.source = names.of(request.source);
  for (fs::path& folder : request.include_dirs) folder = names.of(folder);
  return request;
}

std::vector<Binary> Inputs::build(const std::vector<BuildRequest>& requests) {
  std::vector<BuildRequest> to_compile;
  std::ranges::copy_if(requests, std::back_inserter(to_compile),
                       [&](const auto& request) { return from_disk(request.source); });
  if (archive_ != nullptr && !to_compile.empty()) prefer_extracted_headers(to_compile);
  name_folders(to_compile);
  std::vector<Binary> compiled = to_compile.empty() ? std::vector<Binary>{} : build_kernels(to_compile);
  // A file that the user has mended in place replaces the trace's text of it.
  std::map<std::string, std::string> fresh;
  for (const Binary& binary : compiled) {
    fresh.insert(binary.sources.begin(), binary.sources.end());
    disk_paths_.insert(binary.paths.begin(), binary.paths.end());
  }
  auto next = compiled.begin();
  std::vector<Binary> binaries;
  for (const BuildRequest& request : requests) {
    Binary& binary = binaries.emplace_back(from_disk(request.source) ? std::move(*next++) : archived(request));
    for (const auto& source : fresh) binary.sources[source.first] = source.second;
    if (archive_ == nullptr) code_[binary_name(as_stored(request))] = binary.elf;
    for (const auto& source : binary.sources) code_[std::string(kSourcePrefix) + source.first] = source.second;
  }
  return binaries;
}

}  // namespace attnsim
