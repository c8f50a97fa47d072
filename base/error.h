// Each error says whose fault it is. Faults of the simulated program are findings, not exceptions.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace attnsim {

/// Bad input, or a request that cannot run on the chosen chip. Exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// `key` is the key at fault, or a path such as `program.kernels.0.cores`. It leads to the scenario file's line.
  InputError(std::string_view key, const std::string& message) : std::runtime_error(message), key_(key) {}

  /// Empty if the error is about no single key.
  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

/// Something real that attnsim does not model. Exit status 3.
class NotModelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace attnsim
