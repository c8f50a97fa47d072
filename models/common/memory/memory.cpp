#include "models/common/memory/memory.h"

#include <cstring>

#include "base/arithmetic.h"

namespace attnsim {
namespace {

const MemoryChunk kUnwritten;

/// Calls `action(chunk, offset in the chunk, offset in the range, size)` for the range's part in each chunk.
template <typename Action>
void for_each_part(std::uint64_t address, std::size_t size, Action action) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t offset = (address + done) % MemoryChunk::kBytes;
    const std::size_t part = std::min(size - done, MemoryChunk::kBytes - offset);
    action((address + done) / MemoryChunk::kBytes, offset, done, part);
    done += part;
  }
}

}  // namespace

Payload Payload::of_words(std::span<const std::uint32_t> words) {
  Payload payload;
  payload.size = words.size_bytes();
  payload.bytes.resize(payload.size);
  payload.undefined.resize(payload.size);
  std::memcpy(payload.bytes.data(), words.data(), payload.size);
  return payload;
}

[[gnu::noinline]] void Memory::refer_anew(std::uint64_t address, std::uint64_t size, Deferred deferred) {
  if (size == 0) return;
  const std::size_t last = (address + size - 1) / kEighthBytes;
  if (last / 8 >= may_defer_.size()) may_defer_.resize(last / 8 + 1);
  for (std::size_t eighth = address / kEighthBytes; eighth <= last; ++eighth)
    may_defer_[eighth / 8] |= 1U << eighth % 8;
  deferred_.assign(address, address + size, deferred);
}

void Memory::forget_below(std::uint64_t address) {
  const std::size_t count = address / kChunkBytes;
  claims.settle(0, address);
  deferred_.erase(0, count * kChunkBytes);
  for (MemoryChunk& chunk : std::span(chunks_).first(std::min(count, chunks_.size()))) chunk = {};
}

bool Memory::may_defer(std::uint64_t address, std::uint64_t size) const {
  const std::size_t end = std::min(8 * may_defer_.size(), ceil_div(address + size, kEighthBytes));
  for (std::size_t eighth = address / kEighthBytes; eighth < end; ++eighth) {
    if (((may_defer_[eighth / 8] >> eighth % 8) & 1U) != 0) return true;
  }
  return false;
}

void Memory::write(std::uint64_t address, std::span<const std::uint8_t> bytes,
                   std::span<const std::uint8_t> undefined) {
  claims.settle(address, bytes.size());
  if (may_defer(address, bytes.size())) deferred_.erase(address, address + bytes.size());
  for_each_part(address, bytes.size(), [&](std::size_t chunk, std::size_t offset, std::size_t done, std::size_t size) {
    if (chunk >= chunks_.size()) chunks_.resize(chunk + 1);
    chunks_[chunk].write(offset, bytes.subspan(done, size), undefined.empty() ? nullptr : &undefined[done]);
  });
}

void Memory::read_chunks(std::uint64_t address, std::span<std::uint8_t> bytes,
                         std::span<std::uint8_t> undefined) const {
  for_each_part(address, bytes.size(), [&](std::size_t chunk, std::size_t offset, std::size_t done, std::size_t size) {
    (chunk < chunks_.size() ? chunks_[chunk] : kUnwritten).read(offset, bytes.subspan(done, size), &undefined[done]);
  });
}

const std::uint8_t* Memory::view_if_defined(std::uint64_t address, std::size_t size) const {
  claims.settle(address, size);
  const std::size_t chunk = address / kChunkBytes;
  bool is_all_there = chunk < chunks_.size() && address % kChunkBytes + size <= kChunkBytes;
  if (may_defer(address, size))
    deferred_.visit(address, address + size, [&](auto&&... /*part*/) { is_all_there = false; });
  return is_all_there ? chunks_[chunk].view_if_defined(address % kChunkBytes, size) : nullptr;
}

void Memory::read(std::uint64_t address, std::span<std::uint8_t> bytes, std::span<std::uint8_t> undefined) {
  claims.settle(address, bytes.size());
  if (!may_defer(address, bytes.size())) return read_chunks(address, bytes, undefined);
  std::size_t done = 0;
  const auto read_chunks_until = [&](std::size_t end) {
    read_chunks(address + done, bytes.subspan(done, end - done), undefined.subspan(done, end - done));
  };
  deferred_.visit(address, address + bytes.size(), [&](std::uint64_t begin, std::uint64_t end, const Deferred& part) {
    read_chunks_until(begin - address);
    const auto target = bytes.subspan(begin - address, end - begin);
    std::memset(&undefined[begin - address], part.content != nullptr ? 0 : 0xFF, target.size());
    if (part.content != nullptr) {
      part.content->generate(begin + part.shift, target);
    } else {
      std::memset(target.data(), 0, target.size());
      exposed_skipped_values_ = true;
    }
    done = end - address;
  });
  read_chunks_until(bytes.size());
}

void Memory::store(std::uint64_t address, std::uint32_t size, Word word) {
  write(address, {reinterpret_cast<const std::uint8_t*>(&word.value), size},
        {reinterpret_cast<const std::uint8_t*>(&word.undefined), size});
}

Word Memory::load(std::uint64_t address, std::uint32_t size) {
  Word word;
  read(address, {reinterpret_cast<std::uint8_t*>(&word.value), size},
       {reinterpret_cast<std::uint8_t*>(&word.undefined), size});
  return word;
}

[[gnu::noinline]] void Memory::copy_parts_out(std::uint64_t address, Payload& payload) const {
  const std::uint32_t size = payload.size;
  payload.whole.reset();
  payload.references.clear();
  std::uint64_t referred = 0;
  deferred_.visit(address, address + size, [&](std::uint64_t begin, std::uint64_t end, const Deferred& part) {
    payload.references.push_back({static_cast<std::uint32_t>(begin - address),
                                  static_cast<std::uint32_t>(end - address), part.content, begin + part.shift});
    referred += end - begin;
  });
  payload.bytes.resize(referred == size ? 0 : size);
  payload.undefined.resize(payload.bytes.size());
  read_chunks(address, payload.bytes, payload.undefined);
}

std::optional<std::uint64_t> Memory::first_undefined(std::uint64_t address, std::uint32_t size) const {
  if (view_if_defined(address, size) != nullptr) return std::nullopt;
  Payload copy;
  copy_out(address, size, copy);
  if (copy.undefined.empty()) return std::nullopt;
  for (const Payload::Reference& part : copy.references) {
    std::fill(copy.undefined.begin() + part.begin, copy.undefined.begin() + part.end, 0);
  }
  const auto first = std::ranges::find_if(copy.undefined, [](std::uint8_t bits) { return bits != 0; });
  return first == copy.undefined.end() ? std::nullopt : std::optional(address + (first - copy.undefined.begin()));
}

[[gnu::noinline]] void Memory::copy_parts_in(std::uint64_t address, const Payload& payload) {
  if (!payload.bytes.empty()) write(address, payload.bytes, payload.undefined);
  for (const Payload::Reference& part : payload.references) {
    refer(address + part.begin, part.end - part.begin, part.content, part.offset);
  }
}

}  // namespace attnsim
