// Writing a file whole or not at all. Failures are InputErrors that name the file and the cause.
#pragma once

#include <array>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>

namespace attnsim {

/// A file that is written as a draft beside its path, so that an earlier file stays until `publish` or `commit`.
/// A link stays a link, and a read-only file is refused. A device or a pipe is written in place, and a log that the
/// shell has opened with `>>` is added to.
class OutputFile : private std::streambuf {
 public:
  /// What to do if the path is a descriptor with a file behind it, as /dev/stdout is after `>`.
  enum class Descriptor : bool { kRewrite, kReplaceFile };

  explicit OutputFile(const std::filesystem::path& path, Descriptor descriptor = Descriptor::kRewrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the draft if it was never published.
  ~OutputFile() override;

  /// The draft's path. Empty once it is published, or if the file is written in place.
  const std::filesystem::path& draft() const { return draft_; }
  /// A buffered stream into the file, which `commit` flushes. It throws as soon as a write fails.
  std::ostream& stream() { return stream_; }
  /// Writes without buffering. After one failure every write fails, so that the file never has a gap.
  void write(std::string_view bytes);
  /// Moves the draft to its path. Writing may go on, and if it fails, the earlier file is put back.
  void publish();
  /// Closes the file and publishes it.
  void commit();

 private:
  int_type overflow(int_type letter) override;
  int sync() override;
  [[noreturn]] void fail(int error);

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< Where the path leads.
  std::filesystem::path draft_;
  std::filesystem::path earlier_;  ///< A second name for the file that was replaced.
  int descriptor_ = -1;
  int error_ = 0;
  std::array<char, 1 << 14> buffer_{};
  std::ostream stream_{this};
};

/// Writes a whole file, and makes the folders above it. Other processes see the old file or the new one, never a part.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws if the file cannot be written, so that the user learns it before a long run and not after.
void check_writable(const std::string& path);

/// Where a chain of symbolic links ends, even if no file is there yet.
std::filesystem::path behind_links(std::filesystem::path path);

/// Whether the path is a descriptor that appends, as /dev/stdout is after `>>`.
bool is_open_log(const std::filesystem::path& path);

}  // namespace attnsim
