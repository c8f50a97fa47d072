#include "traces/file/input_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "traces/file/trace_error.h"

namespace attnsim::trace {
namespace {

[[noreturn]] void fail(const std::string& name, std::string_view reason) {
  throw TraceError(fmt::format("cannot read {}: {}", name, reason));
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) fail(name_, error ? error.message() : "not a regular file");
  size_ = std::filesystem::file_size(path, error);
  if (error) fail(name_, error.message());
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail(name_, std::strerror(errno));
}

InputFile::InputFile(std::string name, std::string bytes)
    : name_(std::move(name)), bytes_(std::move(bytes)), size_(bytes_.size()) {}

InputFile::~InputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::string InputFile::read(std::uint64_t offset, std::size_t count) const {
  if (descriptor_ < 0) return bytes_.substr(offset, count);
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = ::pread(descriptor_, bytes.data() + done, count - done, static_cast<off_t>(offset + done));
    if (got == 0) fail(name_, "it shrank while it was open");
    if (got < 0 && errno != EINTR) fail(name_, std::strerror(errno));
    if (got > 0) done += got;
  }
  return bytes;
}

}  // namespace attnsim::trace
