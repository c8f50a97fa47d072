#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace attnsim {

/// 16 KiB of memory, which take no room until they are written, and a mask of the bits that are undefined.
class MemoryChunk {
 public:
  static constexpr std::size_t kBytes = 16384;

  /// A null `undefined` means that every byte is defined.
  void write(std::size_t offset, std::span<const std::uint8_t> bytes, const std::uint8_t* undefined);
  void read(std::size_t offset, std::span<std::uint8_t> bytes, std::uint8_t* undefined) const;
  /// The bytes in place, if every block that they touch is wholly defined; else null.
  const std::uint8_t* view_if_defined(std::size_t offset, std::size_t size) const;

 private:
  using Bytes = std::array<std::uint8_t, kBytes>;

  /// Writes the state of these blocks into the mask, so that single bits of them can be changed.
  void unfold(std::uint64_t blocks);

  // Most writes are of whole tiles, so a bit for each block of 256 bytes mostly stands in for the mask.
  std::uint64_t defined_ = 0;  ///< Blocks that are wholly defined.
  std::uint64_t mixed_ = 0;    ///< Blocks that the mask describes. A block in neither set is wholly undefined.
  std::unique_ptr<Bytes> bytes_;
  std::unique_ptr<Bytes> mask_;
};

}  // namespace attnsim
