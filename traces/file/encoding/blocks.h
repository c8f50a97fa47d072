// The framing of a trace file: its header, and blocks that are compressed and checksummed one by one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "traces/file/encoding/format.h"
#include "traces/file/input_file.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace attnsim::trace {

std::string file_header(std::uint32_t version = kFormatVersion);

/// The version in the file's header. Throws TraceError unless it is a trace that this release reads.
std::uint32_t check_file_header(const InputFile& file);

/// Frames the blocks of one file, in order.
class BlockEncoder {
 public:
  BlockEncoder();

  /// The framed block's bytes, valid until the next call.
  std::string_view encode(BlockType type, std::string_view content);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> zstd_;
  std::string block_;
  std::uint32_t index_ = 0;
};

/// Walks the blocks of a file from the first. Throws Corruption.
class BlockCursor {
 public:
  explicit BlockCursor(const InputFile& file);

  /// Moves to the next block. Empty if the file ends before that block does.
  std::optional<BlockType> next();
  /// The current block's content, valid until the next call.
  std::string_view content();
  /// Where the current block starts, and how much of the file follows it.
  std::uint64_t offset() const { return offset_; }
  std::uint64_t bytes_left() const { return file_.size() - end_; }

 private:
  const InputFile& file_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::uint64_t offset_ = 0;
  std::uint64_t end_;
  std::uint32_t index_ = 0;
  std::uint32_t content_bytes_ = 0;
  std::uint64_t checksum_ = 0;
  std::string content_;
};

}  // namespace attnsim::trace
