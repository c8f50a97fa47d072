// Reading and writing whole files. Failures are InputErrors that name the file and the cause.
#pragma once

#include <fstream>
#include <set>
#include <string>
#include <vector>

namespace attnsim {

std::string read_file(const std::string& path, std::size_t most_mib = 4096);

/// `path` as seen from `folder`, with no `..` inside. Where one leaves a linked folder, it leads where the shell's
/// would.
std::string path_from(const std::string& folder, const std::string& path);

/// Throws now what OutputFile would throw after a long run.
void check_writable(const std::string& path);
/// Throws if two outputs are the same file, or if one is an input. Empty paths are passed over.
void check_outputs(const std::vector<std::string>& outputs, const std::set<std::string>& inputs);

/// Replaces the file at `commit`, whole; until then an earlier one stays as it is.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }
  /// Where the bytes lie until then; empty if they go straight to a device or pipe.
  const std::string& temporary() const { return temporary_; }
  void commit();

 private:
  std::string path_;
  std::string temporary_;
  std::ofstream stream_;
};

}  // namespace attnsim
