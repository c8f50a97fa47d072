#include "sim/sweep/table/line_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "base/error.h"

namespace attnsim {

LineFile::LineFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail(errno);
  struct stat status = {};
  const bool is_regular = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
  // Workers do not inherit this kind of lock, but opening and closing the file elsewhere in this process drops it.
  // A file system without locks is no reason to refuse.
  struct flock whole = {.l_type = F_WRLCK};
  if (is_regular && (fcntl(descriptor_, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES))) return;
  close(descriptor_);
  throw InputError(fmt::format("cannot write '{}': {}", path_,
                               is_regular ? "another sweep is writing it" : "a sweep needs a regular file"));
}

LineFile::~LineFile() { close(descriptor_); }

void LineFile::fail(int error) const {
  throw InputError(fmt::format("cannot write '{}': {}", path_, std::strerror(error)));
}

std::size_t LineFile::size() const { return lseek(descriptor_, 0, SEEK_END); }

std::string LineFile::read(const std::function<void(std::string_view)>& take) const {
  std::string block(1U << 16U, '\0');
  std::string pending;
  for (off_t offset = 0;;) {
    const ssize_t count = pread(descriptor_, block.data(), block.size(), offset);
    if (count < 0) throw InputError(fmt::format("cannot read '{}': {}", path_, std::strerror(errno)));
    if (count == 0) return pending;
    offset += count;
    for (const char letter : std::string_view(block).substr(0, count)) {
      if (letter != '\n') {
        pending += letter;
        continue;
      }
      if (pending.ends_with('\r')) pending.pop_back();
      take(pending);
      pending.clear();
    }
  }
}

void LineFile::append(const std::string& line) const {
  const std::string whole = line + '\n';
  const std::size_t before = size();
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t count = write(descriptor_, rest.data(), rest.size());
    if (count < 0) {
      const int error = errno;
      truncate(before);
      fail(error);
    }
    rest.remove_prefix(count);
  }
}

void LineFile::truncate(std::size_t size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail(errno);
}

void LineFile::keep_lines(std::size_t count) const {
  std::size_t bytes = 0;
  read([&](std::string_view line) {
    if (count == 0) return;
    --count;
    bytes += line.size();
    char end = 0;
    if (pread(descriptor_, &end, 1, static_cast<off_t>(bytes)) != 1) fail(errno);
    bytes += end == '\r' ? 2 : 1;
  });
  truncate(bytes);
}

}  // namespace attnsim
