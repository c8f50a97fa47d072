#include "kernels/plan/files.h"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "models/common/error.h"

namespace attnsim {

std::string read_file(const std::string& path, std::size_t most_mib) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(fmt::format("cannot read '{}': it is a folder", path));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes > most_mib << 20U)
      throw InputError(fmt::format("'{}' is larger than the limit of {} MiB", path, most_mib));
  };
  std::string bytes;
  if (!error) {
    check_size(size);
    bytes.reserve(size);
  }
  std::string block(1U << 16, '\0');
  while (file.read(block.data(), static_cast<std::streamsize>(block.size())) || file.gcount() > 0) {
    bytes.append(block, 0, file.gcount());
    check_size(bytes.size());
  }
  return bytes;
}

std::string path_from(const std::string& folder, const std::string& path) {
  const std::filesystem::path joined = std::filesystem::path(folder) / path;
  const std::filesystem::path plain = joined.lexically_normal();
  std::error_code error;
  if (plain == joined || std::filesystem::equivalent(plain, joined, error)) return plain;
  // The file may itself be a link, to one whose name says nothing of its kind.
  const std::filesystem::path real = std::filesystem::canonical(joined.parent_path(), error) / joined.filename();
  return !error && std::filesystem::exists(real, error) ? real.lexically_normal() : plain;
}

}  // namespace attnsim
