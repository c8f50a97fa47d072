#include "models/common/memory.h"

#include <cstring>

namespace attnsim {

Payload Payload::of_words(std::span<const std::uint32_t> words) {
  Payload payload;
  payload.size = words.size_bytes();
  payload.bytes.resize(payload.size);
  payload.undefined.resize(payload.size);
  std::memcpy(payload.bytes.data(), words.data(), payload.size);
  return payload;
}

void Memory::refer(std::uint64_t address, std::uint64_t size, const Content* content, std::uint64_t offset) {
  if (size == 0) return;
  const std::size_t last = (address + size - 1) / kChunkBytes;
  if (last >= may_defer_.size()) may_defer_.resize(last + 1);
  for (std::size_t chunk = address / kChunkBytes; chunk <= last; ++chunk) may_defer_[chunk] = 1;
  deferred_.assign(address, address + size, {content, offset - address});
}

bool Memory::may_defer(std::uint64_t address, std::uint64_t size) const {
  for (std::size_t chunk = address / kChunkBytes; chunk < may_defer_.size() && chunk * kChunkBytes < address + size;
       ++chunk) {
    if (may_defer_[chunk] != 0) return true;
  }
  return false;
}

Memory::Chunk& Memory::chunk_at(std::uint64_t address) {
  const std::size_t index = address / kChunkBytes;
  if (index >= chunks_.size()) chunks_.resize(index + 1);
  if (!chunks_[index]) {
    chunks_[index] = std::make_unique<Chunk>();
    chunks_[index]->undefined.fill(0xFF);
  }
  return *chunks_[index];
}

void Memory::write(std::uint64_t address, std::span<const std::uint8_t> bytes,
                   std::span<const std::uint8_t> undefined) {
  if (may_defer(address, bytes.size())) deferred_.erase(address, address + bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    Chunk& chunk = chunk_at(address + done);
    const std::size_t offset = (address + done) % kChunkBytes;
    const std::size_t size = std::min(bytes.size() - done, kChunkBytes - offset);
    std::memcpy(&chunk.bytes[offset], &bytes[done], size);
    if (undefined.empty()) {
      std::memset(&chunk.undefined[offset], 0, size);
    } else {
      std::memcpy(&chunk.undefined[offset], &undefined[done], size);
    }
    done += size;
  }
}

void Memory::read_chunks(std::uint64_t address, std::span<std::uint8_t> bytes,
                         std::span<std::uint8_t> undefined) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::size_t index = (address + done) / kChunkBytes;
    const std::size_t offset = (address + done) % kChunkBytes;
    const std::size_t size = std::min(bytes.size() - done, kChunkBytes - offset);
    if (index < chunks_.size() && chunks_[index]) {
      std::memcpy(&bytes[done], &chunks_[index]->bytes[offset], size);
      std::memcpy(&undefined[done], &chunks_[index]->undefined[offset], size);
    } else {
      std::memset(&bytes[done], 0, size);
      std::memset(&undefined[done], 0xFF, size);
    }
    done += size;
  }
}

void Memory::read(std::uint64_t address, std::span<std::uint8_t> bytes, std::span<std::uint8_t> undefined) {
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

void Memory::copy_out(std::uint64_t address, std::uint32_t size, Payload& payload) const {
  payload.size = size;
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
  Payload copy;
  copy_out(address, size, copy);
  if (copy.undefined.empty()) return std::nullopt;
  for (const Payload::Reference& part : copy.references) {
    std::fill(copy.undefined.begin() + part.begin, copy.undefined.begin() + part.end, 0);
  }
  const auto first = std::ranges::find_if(copy.undefined, [](std::uint8_t bits) { return bits != 0; });
  return first == copy.undefined.end() ? std::nullopt : std::optional(address + (first - copy.undefined.begin()));
}

void Memory::copy_in(std::uint64_t address, const Payload& payload) {
  if (!payload.bytes.empty()) write(address, payload.bytes, payload.undefined);
  for (const Payload::Reference& part : payload.references) {
    refer(address + part.begin, part.end - part.begin, part.content, part.offset);
  }
}

}  // namespace attnsim
