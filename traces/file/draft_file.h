#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace attnsim::trace {

/// Where a chain of symbolic links ends, even if no file is there yet.
std::filesystem::path behind_links(std::filesystem::path path);

/// Whether the path leads to a descriptor that appends to a file with something in it, as /dev/stdout does after `>>`.
bool is_open_log(std::filesystem::path path);

/// A file that is written beside its path, and replaces what is there only when published. Throws TraceError.
class DraftFile {
 public:
  enum class Way : bool { kReplace, kInPlace };

  /// A device or a pipe is always written in place, with no draft. A link stays, and a read-only file is refused.
  /// A log that the shell has opened with `>>` is added to.
  explicit DraftFile(const std::filesystem::path& path, Way way = Way::kReplace);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  /// Removes the file if it was never published.
  ~DraftFile();

  /// Empty once published, or if there is none.
  const std::filesystem::path& draft() const { return draft_; }

  /// After one failure every write fails, so that the file never has a gap.
  void write(std::string_view bytes);
  /// Moves the file to its path. Writing may go on, and if it fails, an earlier file is put back.
  void publish();
  void close();

 private:
  [[noreturn]] void fail(int error);

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::filesystem::path earlier_;  ///< A second name for the file that was replaced.
  int descriptor_ = -1;
  int error_ = 0;
};

}  // namespace attnsim::trace
