#include "kernels/plan/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "models/common/error.h"

namespace attnsim {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{4} << 30;

[[noreturn]] void cannot_write(const std::string& path) {
  throw InputError(fmt::format("cannot write '{}': {}", path, std::strerror(errno)));
}

}  // namespace

std::string read_file(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(fmt::format("cannot read '{}': it is a folder", path));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes > kMaxFileBytes) throw InputError(fmt::format("'{}' is larger than the limit of 4 GiB", path));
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

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  // A device, pipe or link is written through, not replaced.
  const auto status = std::filesystem::symlink_status(path_, error);
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) {
    temporary_ = fmt::format("{}.{}.part", path_, getpid());
  }
  stream_.open(temporary_.empty() ? path_ : temporary_, std::ios::binary);
  if (!stream_) cannot_write(path_);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::commit() {
  stream_.close();
  if (!stream_ || (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0)) cannot_write(path_);
  temporary_.clear();
}

}  // namespace attnsim
