#include "models/common/memory/memory_chunk.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/arithmetic.h"

namespace attnsim {
namespace {

constexpr std::size_t kBlockBytes = MemoryChunk::kBytes / 64;

std::uint64_t blocks_below(std::size_t block) {
  return block >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << block) - 1;
}

std::uint64_t blocks_touched(std::size_t offset, std::size_t size) {
  return blocks_below(ceil_div(offset + size, kBlockBytes)) & ~blocks_below(offset / kBlockBytes);
}

std::uint64_t blocks_covered(std::size_t offset, std::size_t size) {
  return blocks_below((offset + size) / kBlockBytes) & ~blocks_below(ceil_div(offset, kBlockBytes));
}

}  // namespace

void MemoryChunk::unfold(std::uint64_t blocks) {
  if (!mask_) mask_ = std::make_unique_for_overwrite<Bytes>();
  for (std::uint64_t rest = blocks & ~mixed_; rest != 0; rest &= rest - 1) {
    const int block = std::countr_zero(rest);
    std::memset(&(*mask_)[block * kBlockBytes], ((defined_ >> block) & 1U) != 0 ? 0 : 0xFF, kBlockBytes);
  }
  mixed_ |= blocks;
  defined_ &= ~blocks;
}

void MemoryChunk::write(std::size_t offset, std::span<const std::uint8_t> bytes, const std::uint8_t* undefined) {
  if (!bytes_) bytes_ = std::make_unique<Bytes>();
  std::memcpy(&(*bytes_)[offset], bytes.data(), bytes.size());
  const std::uint64_t touched = blocks_touched(offset, bytes.size());
  if (undefined != nullptr && (undefined[0] != 0 || std::memcmp(undefined, undefined + 1, bytes.size() - 1) != 0)) {
    unfold(touched);
    std::memcpy(&(*mask_)[offset], undefined, bytes.size());
    return;
  }
  defined_ |= blocks_covered(offset, bytes.size());
  mixed_ &= ~defined_;
  const std::uint64_t partly = touched & ~defined_;
  if (partly == 0) return;
  unfold(partly);
  std::memset(&(*mask_)[offset], 0, bytes.size());
  // Scalar loops fill a block word by word, and mostly upwards.
  const std::size_t end = offset + bytes.size();
  static constexpr std::array<std::uint8_t, kBlockBytes> kDefined{};
  if (end % kBlockBytes != 0 || std::memcmp(&(*mask_)[end - kBlockBytes], kDefined.data(), kBlockBytes) != 0) return;
  defined_ |= blocks_touched(end - 1, 1);
  mixed_ &= ~defined_;
}

void MemoryChunk::read(std::size_t offset, std::span<std::uint8_t> bytes, std::uint8_t* undefined) const {
  if (bytes_) {
    std::memcpy(bytes.data(), &(*bytes_)[offset], bytes.size());
  } else {
    std::ranges::fill(bytes, 0);
  }
  for (std::size_t done = 0; done < bytes.size();) {
    const std::size_t block = (offset + done) / kBlockBytes;
    const std::size_t size = std::min(bytes.size() - done, (block + 1) * kBlockBytes - offset - done);
    if (((mixed_ >> block) & 1U) != 0) {
      std::memcpy(undefined + done, &(*mask_)[offset + done], size);
    } else {
      std::memset(undefined + done, ((defined_ >> block) & 1U) != 0 ? 0 : 0xFF, size);
    }
    done += size;
  }
}

const std::uint8_t* MemoryChunk::view_if_defined(std::size_t offset, std::size_t size) const {
  return (blocks_touched(offset, size) & ~defined_) == 0 ? &(*bytes_)[offset] : nullptr;
}

}  // namespace attnsim
