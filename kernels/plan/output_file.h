// Writing a file whole or not at all. Failures are InputErrors that name the file and the cause.
#pragma once

#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "traces/file/draft_file.h"

namespace attnsim {

/// Throws now what OutputFile would throw after a long run.
void check_writable(const std::string& path);
/// Throws if two outputs are the same file, or if one is an input. Empty paths are passed over.
void check_outputs(const std::vector<std::string>& outputs, const std::set<std::string>& inputs);

/// Replaces the file at `commit`; until then an earlier one stays as it is.
class OutputFile : private std::streambuf {
 public:
  explicit OutputFile(const std::string& path);

  /// Throws as soon as a write fails.
  std::ostream& stream() { return stream_; }
  /// Where the bytes lie until then; empty if they go straight to a device or pipe.
  std::string temporary() const { return file_.draft(); }
  void commit();

 private:
  int_type overflow(int_type letter) override;
  int sync() override;

  trace::DraftFile file_;
  std::vector<char> pending_;
  std::ostream stream_;
};

}  // namespace attnsim
