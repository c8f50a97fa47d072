#include "kernels/plan/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "models/common/error.h"
#include "traces/file/draft_file.h"

namespace attnsim {
namespace {

[[noreturn]] void cannot_write(const std::string& path) {
  throw InputError(fmt::format("cannot write '{}': {}", path, std::strerror(errno)));
}

}  // namespace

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

void check_writable(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(fmt::format("cannot write '{}': it is a folder", path));
  const auto status = std::filesystem::symlink_status(path, error);
  // Opening anything else would empty it, or wait for a reader.
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) const OutputFile trial(path);
}

void check_outputs(const std::vector<std::string>& outputs, const std::set<std::string>& inputs) {
  const auto identity = [](const std::string& path) {
    std::error_code error;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  };
  std::set<std::filesystem::path> taken;
  for (const std::string& input : inputs) taken.insert(identity(input));
  for (const std::string& output : outputs) {
    std::error_code error;
    if (output.empty() || std::filesystem::is_other(output, error) || taken.insert(identity(output)).second) continue;
    throw InputError(
        fmt::format("cannot write '{}': the command also reads it, or writes something else to it", output));
  }
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  // A link stays, and leads to the new file. What /dev/stdout leads to is already open.
  if (std::filesystem::is_symlink(path_, error) && std::filesystem::is_regular_file(path_, error) &&
      !path_.starts_with("/dev/") && !path_.starts_with("/proc/"))
    path_ = std::filesystem::canonical(path_);
  // A device or pipe is written through, not replaced.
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
  if (stream_ && !temporary_.empty()) trace::inherit_permissions(temporary_, path_);
  if (!stream_ || (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0)) cannot_write(path_);
  temporary_.clear();
}

}  // namespace attnsim
