#include "traces/file/encoding/blocks.h"

#include <fmt/core.h>
#include <xxhash.h>
#define ZSTD_STATIC_LINKING_ONLY  // Shows ZSTD_c_literalCompressionMode.
#include <zstd.h>

#include <algorithm>
#include <boost/endian/arithmetic.hpp>
#include <cstring>
#include <new>

#include "traces/file/encoding/fields.h"

namespace attnsim::trace {
namespace {

using boost::endian::little_uint32_t;
using boost::endian::little_uint64_t;

// Columns gain most from entropy coding and little from short matches, the search for which costs the most time.
constexpr int kLevelForEvents = -100;
constexpr int kLevelForOtherBlocks = 1;

/// The version, which follows the file's magic bytes. Its complement tells a damaged version from a newer one.
struct VersionField {
  little_uint32_t version;
  little_uint32_t complement;
};
constexpr std::size_t kFileHeaderBytes = kMagic.size() + sizeof(VersionField);

/// A block's header has its own checksum, so that a damaged length is not taken for a file that was cut short.
struct BlockHeader {
  little_uint32_t type;
  little_uint32_t stored_bytes;
  little_uint32_t content_bytes;
  little_uint64_t stored_checksum;
  little_uint32_t header_checksum;

  /// The checksum is seeded with the block's index, which exposes a block that is missing or out of place.
  std::uint32_t checksum(std::uint32_t index) const {
    return XXH32(this, sizeof(*this) - sizeof(header_checksum), index);
  }
};
static_assert(sizeof(BlockHeader) == 24);

template <typename Struct>
Struct struct_from(std::string_view bytes) {
  Struct result;
  std::memcpy(&result, bytes.data(), sizeof(result));
  return result;
}

}  // namespace

std::string file_header(std::uint32_t version) {
  const VersionField field{version, ~version};
  return std::string(kMagic).append(reinterpret_cast<const char*>(&field), sizeof(field));
}

std::uint32_t check_file_header(const InputFile& file) {
  const std::string header = file.read(0, std::min<std::uint64_t>(file.size(), kFileHeaderBytes));
  if (header.empty()) throw TraceError(fmt::format("{} is empty, not an attnsim trace", file.name()));
  if (!kMagic.starts_with(header.substr(0, kMagic.size()))) {
    throw TraceError(fmt::format("{} is not an attnsim trace", file.name()));
  }
  if (header.size() < kFileHeaderBytes) {
    throw TraceError(fmt::format("{} is cut short within its header and holds nothing", file.name()));
  }
  const auto field = struct_from<VersionField>(header.substr(kMagic.size()));
  const std::uint32_t version = field.version;
  if (version == 0 || field.complement != ~version) {
    throw TraceError(fmt::format("{} is corrupted: its version number is damaged", file.name()));
  }
  if (version > kFormatVersion) {
    throw TraceError(
        fmt::format("{} has trace format version {}, but this attnsim reads up to version {}: use a newer release",
                    file.name(), version, kFormatVersion));
  }
  return version;
}

BlockEncoder::BlockEncoder() : zstd_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!zstd_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_minMatch, ZSTD_MINMATCH_MAX);
  // Fast levels turn entropy coding off. A zstd that refuses this setting only writes larger files.
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
}

std::string_view BlockEncoder::encode(BlockType type, std::string_view content) {
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel,
                         type == BlockType::kEvents ? kLevelForEvents : kLevelForOtherBlocks);
  const std::size_t room = ZSTD_compressBound(content.size());
  if (block_.size() < sizeof(BlockHeader) + room) block_.resize(sizeof(BlockHeader) + room);
  char* stored = block_.data() + sizeof(BlockHeader);
  const std::size_t frame_bytes = ZSTD_compress2(zstd_.get(), stored, room, content.data(), content.size());
  if (ZSTD_isError(frame_bytes))
    throw TraceError(fmt::format("cannot compress a trace: {}", ZSTD_getErrorName(frame_bytes)));

  // Padding keeps even a tensor of zeros within the expansion that readers accept.
  const std::size_t stored_bytes = std::max(frame_bytes, content.size() / kMaxExpansion + 1);
  std::fill(stored + frame_bytes, stored + stored_bytes, '\0');
  BlockHeader header{static_cast<std::uint8_t>(type), static_cast<std::uint32_t>(stored_bytes),
                     static_cast<std::uint32_t>(content.size()), XXH3_64bits(stored, stored_bytes), 0};
  header.header_checksum = header.checksum(index_++);
  std::memcpy(block_.data(), &header, sizeof(header));
  return {block_.data(), sizeof(header) + stored_bytes};
}

BlockCursor::BlockCursor(const InputFile& file)
    : file_(file), zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx), end_(kFileHeaderBytes) {
  if (!zstd_) throw std::bad_alloc();
}

std::optional<BlockType> BlockCursor::next() {
  offset_ = end_;
  if (bytes_left() < sizeof(BlockHeader)) return std::nullopt;
  const auto header = struct_from<BlockHeader>(file_.read(offset_, sizeof(BlockHeader)));
  if (header.header_checksum != header.checksum(index_)) throw Corruption("a block's header fails its checksum");
  if (header.type > static_cast<std::uint8_t>(BlockType::kEnd)) throw Corruption("a block is of an unknown type");
  const std::uint64_t stored_bytes = header.stored_bytes;
  if (stored_bytes > ZSTD_compressBound(kMaxBlockBytes) ||
      header.content_bytes > std::min(kMaxBlockBytes, stored_bytes * kMaxExpansion)) {
    throw Corruption("a block is larger than the format allows");
  }
  if (bytes_left() < sizeof(BlockHeader) + stored_bytes) return std::nullopt;
  ++index_;
  end_ += sizeof(BlockHeader) + stored_bytes;
  content_bytes_ = header.content_bytes;
  checksum_ = header.stored_checksum;
  return static_cast<BlockType>(header.type.value());
}

std::string_view BlockCursor::content() {
  const std::uint64_t start = offset_ + sizeof(BlockHeader);
  const std::string stored = file_.read(start, end_ - start);
  if (XXH3_64bits(stored.data(), stored.size()) != checksum_) throw Corruption("a block fails its checksum");
  const std::size_t frame_bytes = ZSTD_findFrameCompressedSize(stored.data(), stored.size());
  content_.resize(content_bytes_);
  if (ZSTD_isError(frame_bytes) || ZSTD_decompressDCtx(zstd_.get(), content_.data(), content_.size(), stored.data(),
                                                       frame_bytes) != content_.size()) {
    throw Corruption("a block does not decompress");
  }
  return content_;
}

}  // namespace attnsim::trace
