// Reading and writing whole files. Failures are InputErrors that name the file and the cause.
#pragma once

#include <fstream>
#include <string>

namespace attnsim {

std::string read_file(const std::string& path);

/// Replaces the file at `commit`, whole; until then an earlier one stays as it is.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }
  void commit();

 private:
  std::string path_;
  std::string temporary_;
  std::ofstream stream_;
};

}  // namespace attnsim
