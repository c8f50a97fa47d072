#include "base/digest.h"

#include <xxhash.h>

#include <fstream>

namespace attnsim {

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1U << 18U, '\0');
  std::string digest;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    digest = digest_of(digest.append(digest_of({block.data(), static_cast<std::size_t>(file.gcount())})));
  return digest;
}

void Digest::append(std::string_view field) { text_ += fmt::format("{}:{}", field.size(), field); }

}  // namespace attnsim
