// Where a program's buffers lie in DRAM and L1.
#pragma once

#include "models/tensix/program/program.h"

namespace attnsim::tensix {

/// Numbers the chip's memories. L1s come first, in the order of their cores, then the DRAM banks.
using MemoryId = Tagged<struct MemoryTag, std::uint32_t>;
inline MemoryId memory_of_bank(const ChipSpec& chip, std::uint32_t bank) { return chip.core_count() + bank; }

enum class RegionKind : std::uint8_t { kZeros, kSemaphore, kArguments, kCircularBuffer, kBuffer };

/// A named range of one memory. Whatever lies outside all regions belongs to nothing.
struct Region {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  RegionKind kind = RegionKind::kBuffer;
  std::string name;
  std::uint32_t index = 0;  ///< The circular buffer's index, or the semaphore's id.
  bool read_only = false;
  bool is_interleaved = false;
  std::optional<DataFormat> format;  ///< As a buffer declares it.
  std::uint32_t page_stride = 0;

  bool holds(std::uint64_t address) const { return address - begin < end - begin; }
  /// "circular buffer 'k'"
  std::string title() const;
};

/// The pages of a buffer that one memory holds, from the buffer's address on.
struct Share {
  MemoryId memory;
  std::uint64_t first_page;
  std::uint64_t page_step;
  std::uint64_t pages;
};

std::uint32_t page_stride(const ChipSpec& chip, const Buffer& buffer);
std::vector<Share> shares_of(const ChipSpec& chip, const Buffer& buffer);
/// The memory and address of a page; for a buffer copied to several cores, on the first.
std::pair<MemoryId, std::uint64_t> locate_page(const ChipSpec& chip, const Buffer& buffer, std::uint64_t page);

/// Gives every buffer and circular buffer its address, with gaps between them in which stray accesses are caught.
/// Throws InputError if they do not fit; for L1 the message has the map.
void assign_addresses(const ChipSpec& chip, Program& program);
/// The `dram_start` for a stage whose buffers must not overlap those of `program`.
std::uint64_t dram_end(const ChipSpec& chip, const Program& program);

/// The circular buffers and buffers in a core's L1, in order of address.
std::vector<Region> l1_map(const ChipSpec& chip, const Program& program, CoreCoord core);
std::string l1_map_text(const ChipSpec& chip, const std::vector<Region>& map);

}  // namespace attnsim::tensix
