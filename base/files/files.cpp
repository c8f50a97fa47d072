#include "base/files/files.h"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "base/error.h"

namespace attnsim {

std::string read_file(const std::string& path, std::size_t most_mib) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(fmt::format("cannot read '{}': it is a folder", path));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  const std::uintmax_t size = std::filesystem::is_regular_file(path, error) ? std::filesystem::file_size(path) : 0;
  const std::size_t most_bytes = most_mib << 20U;
  std::string bytes;
  if (size <= most_bytes) bytes.reserve(size);
  std::string block(1U << 16, '\0');
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    if (std::max(size, bytes.append(block, 0, file.gcount()).size()) > most_bytes)
      throw InputError(fmt::format("'{}' is larger than the limit of {} MiB", path, most_mib));
  }
  return bytes;
}

std::optional<std::string> contents_of(const std::string& path) try {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) ? std::optional(read_file(path)) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

std::string path_from(const std::string& folder, const std::string& path) {
  const std::filesystem::path joined = std::filesystem::path(folder) / path;
  const std::filesystem::path plain = joined.lexically_normal();
  std::error_code error;
  if (plain == joined || std::filesystem::equivalent(plain, joined, error)) return plain;
  // Only the folder is resolved: the file may be a link to one without the extension that tells its kind.
  const std::filesystem::path real = std::filesystem::canonical(joined.parent_path(), error) / joined.filename();
  return !error && std::filesystem::exists(real, error) ? real.lexically_normal() : plain;
}

}  // namespace attnsim
