#include "models/gpu/memory/global_memory.h"

#include <algorithm>

namespace attnsim::gpu {

GlobalMemory::GlobalMemory(const std::vector<Buffer>& buffers) : buffers_(buffers) {
  for (const Buffer& buffer : buffers) {
    states_.push_back({.address = end_});
    end_ += (buffer.bytes / kPageBytes + 1) * kPageBytes;
  }
}

void GlobalMemory::read_initial(Global from, std::span<std::uint8_t> bytes) const {
  constexpr std::uint8_t kNanInAnyFormat = 0xFF;
  if (const Content* content = buffers_[from.buffer].content.get()) {
    content->generate(from.offset, bytes);
  } else {
    std::ranges::fill(bytes, kNanInAnyFormat);
  }
}

void GlobalMemory::read(Global from, std::span<std::uint8_t> bytes) const {
  const auto& chunks = states_[from.buffer].chunks;
  if (chunks.empty()) return read_initial(from, bytes);
  while (!bytes.empty()) {
    const std::uint64_t within = from.offset % kChunkBytes;
    const auto piece = bytes.first(std::min<std::uint64_t>(bytes.size(), kChunkBytes - within));
    if (const auto chunk = chunks.find(from.offset / kChunkBytes); chunk != chunks.end()) {
      std::copy_n(&chunk->second.bytes[within], piece.size(), piece.begin());
    } else {
      read_initial(from, piece);
    }
    from = from + static_cast<std::int64_t>(piece.size());
    bytes = bytes.subspan(piece.size());
  }
}

bool GlobalMemory::write(Global to, std::span<const std::uint8_t> bytes) {
  bool again = false;
  while (!bytes.empty()) {
    const std::uint64_t within = to.offset % kChunkBytes;
    const auto [entry, is_new] = states_[to.buffer].chunks.try_emplace(to.offset / kChunkBytes);
    Chunk& chunk = entry->second;
    if (is_new) {
      const Global start = to + -static_cast<std::int64_t>(within);
      read_initial(start,
                   std::span(chunk.bytes).first(std::min(kChunkBytes, buffers_[to.buffer].bytes - start.offset)));
    }
    const std::uint64_t count = std::min<std::uint64_t>(bytes.size(), kChunkBytes - within);
    std::copy_n(bytes.begin(), count, &chunk.bytes[within]);
    const auto touched = ~decltype(chunk.written)() >> (kChunkBytes - count) << within;
    again |= (chunk.written & touched).any();
    chunk.written |= touched;
    to = to + static_cast<std::int64_t>(count);
    bytes = bytes.subspan(count);
  }
  return again;
}

std::optional<std::int64_t> GlobalMemory::first_unwritten(Global from, std::uint64_t bytes) const {
  if (buffers_[from.buffer].content) return std::nullopt;
  const auto& chunks = states_[from.buffer].chunks;
  const std::uint64_t end = from.offset + bytes;
  for (std::uint64_t offset = from.offset; offset < end;) {
    const auto chunk = chunks.find(offset / kChunkBytes);
    if (chunk == chunks.end()) return offset;
    for (const std::uint64_t stop = std::min(end, (chunk->first + 1) * kChunkBytes); offset < stop; ++offset) {
      if (!chunk->second.written[offset % kChunkBytes]) return offset;
    }
  }
  return std::nullopt;
}

}  // namespace attnsim::gpu
