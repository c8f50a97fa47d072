// The files whose contents a sweep's fingerprint covers: those that its scenarios lead to, and every header that a
// kernel among them may include.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/scenario/scenario.h"

namespace attnsim {

class CoveredFiles {
 public:
  CoveredFiles() = default;
  explicit CoveredFiles(const std::vector<Scenario>& scenarios);

  /// The digest of the files' contents, and of the cross compiler if there are sources.
  std::string digest() const;

  /// The first of the headers, or of the files that a run has `read`, that is no longer as it was. Throws InputError
  /// if the run has read a file that is not covered.
  std::optional<std::string> changed_among(const std::set<std::string>& read) const;

 private:
  std::map<std::filesystem::path, std::string> digests_;
  std::set<std::filesystem::path> headers_;
  std::string compiler_digest_;
};

}  // namespace attnsim
