// The bytes of global memory. A buffer's content is made when it is read, and only what is written takes room.
#pragma once

#include <bitset>
#include <unordered_map>

#include "models/gpu/program.h"

namespace attnsim::gpu {

/// The bytes of all buffers. Callers must pass offsets that lie within their buffers.
class GlobalMemory {
 public:
  static constexpr std::uint64_t kPageBytes = std::uint64_t{2} << 20;

  explicit GlobalMemory(const std::vector<Buffer>& buffers);

  /// Each buffer starts on a page.
  std::uint64_t address_of(std::uint32_t buffer) const { return states_[buffer].address; }
  std::uint64_t end() const { return end_; }

  void read(Global from, std::span<std::uint8_t> bytes) const;
  /// Stores the bytes, and returns whether any of them had been written before.
  bool write(Global to, std::span<const std::uint8_t> bytes);
  /// The offset of the first byte that has neither content nor a write.
  std::optional<std::int64_t> first_unwritten(Global from, std::uint64_t bytes) const;

 private:
  static constexpr std::uint64_t kChunkBytes = 4096;
  struct Chunk {
    std::array<std::uint8_t, kChunkBytes> bytes;
    std::bitset<kChunkBytes> written;
  };
  struct State {
    std::uint64_t address = 0;
    std::unordered_map<std::uint64_t, Chunk> chunks;
  };

  void read_initial(Global from, std::span<std::uint8_t> bytes) const;

  const std::vector<Buffer>& buffers_;
  std::vector<State> states_;
  std::uint64_t end_ = 0;
};

}  // namespace attnsim::gpu
