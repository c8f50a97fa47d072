#include "kernels/tensix/toolchain/own_binaries.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "kernels/plan/source_layout.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

std::string binary_name(const BuildRequest& request) { return "binary/" + build_key(request); }

/// The folders that the compiler searches: absolute, and with a slash at the end.
std::set<std::string> folders_of(const BuildRequest& request) {
  std::set<std::string> folders = {fs::absolute(request.source).remove_filename()};
  for (const fs::path& folder : request.include_dirs) folders.insert(fs::absolute(folder.empty() ? "." : folder) / "");
  return folders;
}

Binary archived(const Inputs::Archive& archive, const BuildRequest& request) {
  const auto stored = archive.find(binary_name(request));
  if (stored == archive.end()) {
    throw InputError(
        fmt::format("this change needs '{}' compiled again, and a replay never compiles what a trace brings. "
                    "Extract the sources with `attnsim export --sources`, read them, and name the file in an "
                    "override such as reader=FILE, or in a program program.kernels.N.source=FILE, where N counts its "
                    "kernels from 0",
                    request.source.filename().string()));
  }
  return {stored->second, Inputs::sources_in(archive)};
}

void prefer_extracted_headers(const Inputs::Archive& archive, std::vector<BuildRequest>& requests) {
  const SourceLayout layout(Inputs::sources_in(archive));
  for (BuildRequest& request : requests) {
    const std::vector<std::filesystem::path> folders = layout.include_dirs_of(request.source);
    request.include_dirs.insert(request.include_dirs.begin(), folders.begin(), folders.end());
  }
}

void name_folders(StoredNames& names, std::vector<BuildRequest>& requests) {
  for (BuildRequest& request : requests) {
    request.folder_names["/"] = "";  // For the headers of the compiler and its library.
    for (const std::string& folder : folders_of(request)) request.folder_names[folder] = names.of_folder(folder) / "";
  }
}

BuildRequest as_stored(StoredNames& names, BuildRequest request) {
  request.source = names.of(request.source);
  for (fs::path& folder : request.include_dirs) folder = names.of(folder);
  return request;
}

}  // namespace

std::vector<Binary> own_binaries(Inputs& inputs, const std::vector<BuildRequest>& requests) {
  const Inputs::Archive* archive = inputs.archive();
  std::vector<BuildRequest> to_compile;
  std::ranges::copy_if(requests, std::back_inserter(to_compile),
                       [&](const auto& request) { return inputs.from_disk(request.source); });
  if (archive != nullptr && !to_compile.empty()) prefer_extracted_headers(*archive, to_compile);
  name_folders(inputs.names, to_compile);
  std::vector<Binary> compiled = build_kernels(to_compile);
  // A file that the user has mended in place replaces the trace's text of it.
  std::map<std::string, std::string> fresh;
  for (const Binary& binary : compiled) {
    fresh.insert(binary.sources.begin(), binary.sources.end());
    for (const std::string& path : binary.paths) inputs.note_disk_path(path);
  }
  auto next = compiled.begin();
  std::vector<Binary> binaries;
  for (const BuildRequest& request : requests) {
    const bool is_stored = archive != nullptr && !inputs.from_disk(request.source);
    Binary& binary = binaries.emplace_back(is_stored ? archived(*archive, request) : std::move(*next++));
    for (const auto& source : fresh) binary.sources[source.first] = source.second;
    if (archive == nullptr) inputs.keep_binary(binary_name(as_stored(inputs.names, request)), binary.elf);
    for (const auto& source : binary.sources) inputs.keep_named_source(source.first, source.second);
  }
  return binaries;
}

}  // namespace attnsim
