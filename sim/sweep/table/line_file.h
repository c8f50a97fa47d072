// A text file that grows by whole lines, and that one process writes at a time.
#pragma once

#include <functional>
#include <string>

namespace attnsim {

/// Everything here throws an InputError that names the file and the cause.
class LineFile {
 public:
  /// Creates the file if there is none.
  explicit LineFile(std::string path);
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;
  ~LineFile();

  const std::string& path() const { return path_; }
  std::size_t size() const;

  /// Gives each whole line, without its end. Returns what follows the last: part of a line that a kill cut short.
  std::string read(const std::function<void(std::string_view)>& take) const;
  /// Writes all of the line or none of it.
  void append(const std::string& line) const;
  void truncate(std::size_t size) const;
  void keep_lines(std::size_t count) const;

 private:
  [[noreturn]] void fail(int error) const;

  std::string path_;
  int descriptor_;
};

}  // namespace attnsim
