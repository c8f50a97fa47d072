#include "base/files/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <optional>
#include <utility>

#include "base/error.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;  // As in Linux, so that a loop ends.

/// The number of this process's descriptor that the path leads to, if it leads to one.
std::optional<int> descriptor_behind(fs::path path) {
  std::error_code error;
  for (int link = 0; link < kMostLinks && fs::is_symlink(path, error); ++link) {
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", error)) return std::stoi(path.filename());
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

}  // namespace

fs::path behind_links(fs::path path) {
  std::error_code error;
  for (int link = 0; link < kMostLinks && fs::is_symlink(path, error); ++link)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

bool is_open_log(const fs::path& path) {
  const std::optional<int> descriptor = descriptor_behind(path);
  return descriptor && (::fcntl(*descriptor, F_GETFL) & O_APPEND) != 0;
}

OutputFile::OutputFile(const fs::path& path, Descriptor descriptor) : path_(path) {
  setp(buffer_.begin(), buffer_.end());
  stream_.exceptions(std::ios::badbit);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) fail(error.value());
  const bool appends = is_open_log(path);
  const bool rewrites = descriptor == Descriptor::kRewrite && descriptor_behind(path);
  if (appends || rewrites || !path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | (appends ? O_APPEND : O_TRUNC) | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    return;
  }
  // Refuse a read-only file here, since renaming the draft would replace it regardless.
  if (fs::exists(status) && ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail(errno);
  target_ = behind_links(path);
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    draft_ = target_.parent_path() / fmt::format(".attnsim-{}-{}.partial", ::getpid(), attempt);
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail(errno);
  }
  // The draft takes the old file's permissions, so that a private file stays private.
  if (fs::exists(status)) fs::permissions(draft_, status.permissions() & fs::perms::all, error);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
  if (earlier_.empty()) return;
  if (error_ != 0) ::rename(earlier_.c_str(), target_.c_str());
  ::unlink(earlier_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (error_ != 0) fail(error_);
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::publish() {
  if (error_ != 0) fail(error_);
  if (draft_.empty()) return;
  const fs::path spare = fs::path(draft_).replace_extension(".earlier");
  if (descriptor_ >= 0 && ::link(target_.c_str(), spare.c_str()) == 0) earlier_ = spare;
  if (::rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  draft_.clear();
}

void OutputFile::commit() {
  sync();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  publish();
}

OutputFile::int_type OutputFile::overflow(int_type letter) {
  sync();
  return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
}

int OutputFile::sync() {
  write({pbase(), pptr()});
  setp(pbase(), epptr());
  return 0;
}

void OutputFile::fail(int error) {
  error_ = error;
  throw InputError(fmt::format("cannot write '{}': {}", path_.string(), std::strerror(error)));
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) throw InputError(fmt::format("cannot write '{}': it is a folder", path));
  // A descriptor or a pipe is not tried: opening it would empty it, or wait for a reader.
  if (!descriptor_behind(path) && !fs::is_other(path, error)) const OutputFile trial(path);
}

}  // namespace attnsim
