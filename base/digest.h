// 128-bit fingerprints, the same on every host.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace attnsim {

std::string digest_of(std::string_view bytes);
/// The digest of a file, which need not fit in memory. A file that cannot be read has the digest of an empty one.
std::string digest_of_file(const std::string& path);

/// The digest of a sequence of printable values. Each is hashed with its length, so "a", "bc" differs from "ab", "c".
class Digest {
 public:
  template <typename... Values>
  Digest& add(const Values&... values) {
    (append(fmt::format("{}", values)), ...);
    return *this;
  }
  std::string hex() const { return digest_of(text_); }

 private:
  void append(std::string_view field);

  std::string text_;
};

}  // namespace attnsim
