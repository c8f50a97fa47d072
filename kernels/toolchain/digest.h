// 128-bit fingerprints, the same on every host.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace attnsim {

std::string digest_of(std::string_view bytes);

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
