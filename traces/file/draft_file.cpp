#include "traces/file/draft_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "traces/trace_error.h"

namespace attnsim::trace {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;  // As in Linux, so that a loop ends.

/// So that replacing a private file does not publish it.
void inherit_permissions(const fs::path& draft, const fs::path& replaced) {
  std::error_code error;
  const fs::file_status status = fs::status(replaced, error);
  if (fs::is_regular_file(status)) fs::permissions(draft, status.permissions() & fs::perms::all, error);
}

}  // namespace

bool is_open_log(fs::path path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::is_empty(path, error)) return false;
  for (int link = 0; link < kMostLinks && fs::is_symlink(path, error); ++link) {
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
      const int flags = ::fcntl(std::stoi(path.filename()), F_GETFL);
      return flags >= 0 && (flags & O_APPEND) != 0;
    }
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return false;
}

fs::path behind_links(fs::path path) {
  std::error_code error;
  for (int link = 0; link < kMostLinks && fs::is_symlink(path, error); ++link)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

DraftFile::DraftFile(const fs::path& path, Way way) : name_(path.string()), target_(path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) fail(error.value());
  const bool appends = is_open_log(path);
  if (appends || way == Way::kInPlace || !path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | (appends ? O_APPEND : O_TRUNC) | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    return;
  }
  // A rename would replace a read-only file, and a symbolic link rather than its target.
  if (fs::exists(status) && ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail(errno);
  target_ = behind_links(path);
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    draft_ = target_.parent_path() / fmt::format(".attnsim-{}-{}.partial", ::getpid(), attempt);
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail(errno);
  }
}

DraftFile::~DraftFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
  if (earlier_.empty()) return;
  if (error_ != 0) ::rename(earlier_.c_str(), target_.c_str());
  ::unlink(earlier_.c_str());
}

void DraftFile::write(std::string_view bytes) {
  if (error_ != 0) fail(error_);
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void DraftFile::publish() {
  if (error_ != 0) fail(error_);
  if (draft_.empty()) return;
  inherit_permissions(draft_, target_);
  const fs::path spare = fs::path(draft_).replace_extension(".earlier");
  if (::link(target_.c_str(), spare.c_str()) == 0) earlier_ = spare;
  if (::rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  draft_.clear();
}

void DraftFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

void DraftFile::fail(int error) {
  error_ = error;
  throw TraceError(fmt::format("cannot write '{}': {}", name_, std::strerror(error)));
}

}  // namespace attnsim::trace
