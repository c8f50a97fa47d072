// Sparse memory that knows which of its bytes were never written.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/common/memory/claims.h"
#include "models/common/memory/memory_chunk.h"
#include "models/common/memory/range_map.h"

namespace attnsim {

/// Bytes that never change and can be made at any time, such as an input tensor. Memories pass references to them
/// around and make the bytes when something looks, which keeps a large cache and a timing-only run small.
class Content {
 public:
  virtual ~Content() = default;
  virtual void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const = 0;
};

class Zeros final : public Content {
 public:
  void generate(std::uint64_t /*offset*/, std::span<std::uint8_t> bytes) const override { std::ranges::fill(bytes, 0); }
};

/// A content's bytes from an offset on.
struct Slice {
  const Content* content = nullptr;
  std::uint64_t offset = 0;
};

/// What a transfer carries from one memory to another.
struct Payload {
  struct Reference {
    std::uint32_t begin;
    std::uint32_t end;
    const Content* content;
    std::uint64_t offset;
  };

  std::uint32_t size = 0;
  std::optional<Reference> whole;       ///< Set if one reference covers the payload; the lists are then unused.
  std::vector<std::uint8_t> bytes;      ///< Empty if `references` cover everything.
  std::vector<std::uint8_t> undefined;  ///< Beside `bytes`: a set bit marks a bit that nothing wrote.
  std::vector<Reference> references;

  static Payload of_words(std::span<const std::uint32_t> words);
};

/// Up to four bytes, with a mask of their undefined bits.
struct Word {
  std::uint32_t value = 0;
  std::uint32_t undefined = 0;
};

class Memory {
 public:
  /// Makes the range read as `content` from `offset` on. A null `content` stands for values whose arithmetic a
  /// timing-only run skipped: they read as undefined.
  void refer(std::uint64_t address, std::uint64_t size, const Content* content, std::uint64_t offset) {
    claims.settle(address, size);
    const Deferred deferred = {content, offset - address};
    Deferred* same = deferred_.find_recent(address, address + size);
    if (same == nullptr) return refer_anew(address, size, deferred);
    *same = deferred;
  }

  /// Makes the chunks that lie wholly below the address undefined again.
  void forget_below(std::uint64_t address);

  /// An empty `undefined` means that every byte is defined.
  void write(std::uint64_t address, std::span<const std::uint8_t> bytes, std::span<const std::uint8_t> undefined = {});
  void read(std::uint64_t address, std::span<std::uint8_t> bytes, std::span<std::uint8_t> undefined);
  /// Points at the stored bytes, which is quicker than `read` for whole tiles. Null if they may be undefined, or are
  /// not stored in one piece.
  const std::uint8_t* view_if_defined(std::uint64_t address, std::size_t size) const;
  /// The content that the range refers to. Empty unless one reference covers the range and no backlog claims it.
  Slice slice_at(std::uint64_t address, std::uint64_t size) const {
    if (claims.touch(address, size) || !may_defer(address, size)) return {};
    const Deferred* part = deferred_.find_covering(address, address + size);
    return part != nullptr ? Slice{part->content, address + part->shift} : Slice{};
  }

  void store(std::uint64_t address, std::uint32_t size, Word word);
  Word load(std::uint64_t address, std::uint32_t size = 4);

  void copy_out(std::uint64_t address, std::uint32_t size, Payload& payload) const {
    claims.settle(address, size);
    payload.size = size;
    const Deferred* part = size != 0 ? deferred_.find_covering(address, address + size) : nullptr;
    if (part == nullptr) return copy_parts_out(address, payload);
    payload.whole = {0, size, part->content, address + part->shift};
  }
  void copy_in(std::uint64_t address, const Payload& payload) {
    if (!payload.whole) return copy_parts_in(address, payload);
    refer(address, payload.size, payload.whole->content, payload.whole->offset);
  }

  /// The address of the first byte in the range that has an undefined bit.
  std::optional<std::uint64_t> first_undefined(std::uint64_t address, std::uint32_t size) const;

  /// Whether `read` or `load` has met values that a timing-only run skipped.
  bool exposed_skipped_values() const { return exposed_skipped_values_; }

  Claims claims;

 private:
  static constexpr std::uint64_t kChunkBytes = MemoryChunk::kBytes;
  static constexpr std::uint64_t kEighthBytes = kChunkBytes / 8;
  struct Deferred {
    const Content* content = nullptr;
    std::uint64_t shift = 0;  ///< Added to an address, modulo 2^64, it gives the offset in `content`.
  };

  void refer_anew(std::uint64_t address, std::uint64_t size, Deferred deferred);
  void copy_parts_out(std::uint64_t address, Payload& payload) const;
  void copy_parts_in(std::uint64_t address, const Payload& payload);
  bool may_defer(std::uint64_t address, std::uint64_t size) const;
  void read_chunks(std::uint64_t address, std::span<std::uint8_t> bytes, std::span<std::uint8_t> undefined) const;

  RangeMap<Deferred> deferred_;  ///< The ranges that refer to a Content. They hide the chunks' bytes.
  std::vector<MemoryChunk> chunks_;
  std::vector<std::uint8_t> may_defer_;  ///< For each chunk, a bit for each eighth that was ever in `deferred_`.
  bool exposed_skipped_values_ = false;
};

}  // namespace attnsim
