#include "kernels/toolchain/digest.h"

#include <xxhash.h>

namespace attnsim {

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void Digest::append(std::string_view field) { text_ += fmt::format("{}:{}", field.size(), field); }

}  // namespace attnsim
