#include "kernels/plan/inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/plan/files.h"
#include "kernels/plan/source_layout.h"
#include "models/common/error.h"
#include "models/common/text.h"
#include "models/common/yaml_text.h"

namespace attnsim {
namespace {

constexpr std::string_view kSourcePrefix = "source/";

std::string binary_name(const BuildRequest& request) { return "binary/" + build_key(request); }

std::string read_input(const std::string& path) {
  return is_yaml_path(path) ? read_file(path, kMaxYamlMib) : read_file(path);
}

}  // namespace

Inputs::Inputs(const Archive& archive, std::set<std::string> named_by_user)
    : archive_(&archive), named_by_user_(std::move(named_by_user)) {}

const std::string& Inputs::file(const std::string& path) {
  const std::string name = name_of_file(path);
  if (const auto known = used_.find(name); known != used_.end()) return known->second;
  if (from_disk(path)) {
    const std::string& text = used_.emplace(name, read_input(path)).first->second;
    disk_paths_.insert(path);
    return text;
  }
  const auto stored = archive_->find(name);
  if (stored == archive_->end()) throw InputError(fmt::format("the trace does not hold '{}'", path));
  return used_.insert(*stored).first->second;
}

const std::string& Inputs::keep_source(const std::string& path, const std::string& text) {
  disk_paths_.insert(path);
  return used_[std::string(kSourcePrefix) + path] = text;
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

std::vector<Binary> Inputs::build(const std::vector<BuildRequest>& requests) {
  std::vector<BuildRequest> to_compile;
  std::ranges::copy_if(requests, std::back_inserter(to_compile),
                       [&](const auto& request) { return from_disk(request.source); });
  if (archive_ != nullptr && !to_compile.empty()) prefer_extracted_headers(to_compile);
  std::vector<Binary> compiled = to_compile.empty() ? std::vector<Binary>{} : build_kernels(to_compile);
  // A file that the user has mended in place replaces the trace's text of it.
  std::map<std::string, std::string> fresh;
  for (const Binary& binary : compiled) fresh.insert(binary.sources.begin(), binary.sources.end());
  for (const auto& source : fresh) keep_source(source.first, source.second);
  auto next = compiled.begin();
  std::vector<Binary> binaries;
  for (const BuildRequest& request : requests) {
    Binary& binary = binaries.emplace_back(from_disk(request.source) ? std::move(*next++) : archived(request));
    for (const auto& source : fresh) binary.sources[source.first] = source.second;
    used_[binary_name(request)] = binary.elf;
    for (const auto& source : binary.sources) used_[std::string(kSourcePrefix) + source.first] = source.second;
  }
  return binaries;
}

}  // namespace attnsim
