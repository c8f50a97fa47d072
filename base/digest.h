// 128-bit fingerprints, the same on every host.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace attnsim {

std::string digest_of(std::string_view bytes);
/// Of the contents, which need not fit in memory. A file that cannot be read has the digest of an empty one.
std::string digest_of_file(const std::string& path);

/// Of a sequence of printable values. Each carries its length, so that no two sequences run together alike.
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
