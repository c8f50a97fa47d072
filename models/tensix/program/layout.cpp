#include "models/tensix/program/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint64_t kAlignment = 64;
constexpr std::uint64_t kDramGap = 1U << 20;
constexpr std::uint64_t kHighestAddress = 0xFFFFFFFF;

bool contains(const Cores& cores, CoreCoord core) { return std::ranges::find(cores, core) != cores.end(); }

std::uint64_t bytes_of(const ChipSpec& chip, const Buffer& buffer, const Share& share) {
  return share.pages * page_stride(chip, buffer);
}

/// Gives the DRAM buffers their addresses. The gap between them shrinks when there are so many that the gaps alone
/// would fill a bank.
void assign_dram(const ChipSpec& chip, Program& program) {
  std::vector<Buffer>& buffers = program.buffers;
  const std::uint64_t gap = std::min(kDramGap, round_up(chip.dram.bank_bytes / 64 / (buffers.size() + 1), kAlignment));
  std::vector<std::uint64_t> next(chip.core_count() + chip.dram.banks, program.dram_start + kDramGap);
  for (Buffer& buffer : buffers) {
    if (!buffer.in_dram() || buffer.fixed_address) continue;
    const std::vector<Share> shares = shares_of(chip, buffer);
    std::uint64_t address = 0;
    for (const Share& share : shares) address = std::max(address, next[share.memory]);
    const std::uint64_t end = address + bytes_of(chip, buffer, shares.front());
    if (end > chip.dram.bank_bytes) {
      throw InputError(fmt::format("buffer '{}' does not fit in DRAM: it would end at {} MiB of a {} MiB bank",
                                   buffer.name, end >> 20, chip.dram.bank_bytes >> 20));
    }
    buffer.address = address;
    for (const Share& share : shares) next[share.memory] = round_up(end + gap, kAlignment);
  }
}

const CircularBufferSpec& shared_by(const Program& program, const CircularBufferSpec& alias) {
  for (const CircularBufferSpec& other : program.circular_buffers) {
    if (&other == &alias) break;
    const bool on_all = std::ranges::all_of(alias.cores, [&](CoreCoord core) { return contains(other.cores, core); });
    if (other.index == alias.shares && on_all && other.bytes() >= alias.bytes()) return other;
  }
  throw InputError(
      fmt::format("circular buffer '{}' shares {}, which must be declared before it, on all its cores, "
                  "and be at least as large",
                  alias.name, *alias.shares));
}

/// Gives the L1 buffers their addresses. Returns the core whose L1 is fullest, and where its last buffer ends.
std::pair<CoreCoord, std::uint64_t> assign_l1(const ChipSpec& chip, Program& program, std::uint64_t gap) {
  std::vector<std::uint64_t> next(chip.core_count(), round_up<std::uint64_t>(chip.l1_reserved_bytes, kAlignment));
  const auto place = [&](const std::vector<MemoryId>& memories, std::uint64_t bytes) {
    std::uint64_t address = 0;
    for (const MemoryId memory : memories) address = std::max(address, next[memory]);
    for (const MemoryId memory : memories) next[memory] = round_up(address + bytes, kAlignment) + gap;
    return static_cast<std::uint32_t>(std::min(address, kHighestAddress));
  };
  for (CircularBufferSpec& buffer : program.circular_buffers) {
    if (buffer.index >= chip.circular_buffers) {
      throw InputError(
          fmt::format("circular buffer '{}' has index {}, but a core of this chip has only {} (chip.circular_buffers)",
                      buffer.name, buffer.index, chip.circular_buffers));
    }
    std::vector<MemoryId> memories;
    for (const CoreCoord core : buffer.cores) memories.emplace_back(chip.index_of(core));
    buffer.address = buffer.shares ? shared_by(program, buffer).address : place(memories, buffer.bytes());
  }
  for (Buffer& buffer : program.buffers) {
    if (buffer.in_dram() || buffer.fixed_address) continue;
    const std::vector<Share> shares = shares_of(chip, buffer);
    std::vector<MemoryId> memories(shares.size());
    std::ranges::transform(shares, memories.begin(), &Share::memory);
    buffer.address = place(memories, bytes_of(chip, buffer, shares.front()));
  }
  const auto fullest = std::ranges::max_element(next);
  return {chip.core_at(fullest - next.begin()), *fullest - gap};
}

void check_fixed_addresses(const ChipSpec& chip, const Program& program) {
  const auto is_fixed_in_l1 = [](const Buffer& buffer) { return buffer.fixed_address && !buffer.in_dram(); };
  if (std::ranges::none_of(program.buffers, is_fixed_in_l1)) return;
  for (std::uint32_t index = 0; index < chip.core_count(); ++index) {
    const std::vector<Region> map = l1_map(chip, program, chip.core_at(index));
    std::uint64_t end = chip.l1_reserved_bytes;
    for (const Region& region : map) {
      if (region.begin < end || region.end > chip.l1_bytes) {
        throw InputError(fmt::format("{} overlaps something, or leaves the L1 of core {}:\n{}", region.title(),
                                     chip.core_at(index).name(), l1_map_text(chip, map)));
      }
      end = region.end;
    }
  }
}

}  // namespace

std::string Region::title() const {
  if (kind == RegionKind::kCircularBuffer) return fmt::format("circular buffer '{}'", name);
  return kind == RegionKind::kBuffer ? fmt::format("buffer '{}'", name) : name;
}

std::uint32_t page_stride(const ChipSpec& chip, const Buffer& buffer) {
  if (buffer.placement == Placement::kDramInterleaved) return round_up(buffer.page_bytes, chip.dram.read_alignment);
  if (buffer.placement == Placement::kL1Interleaved) return round_up(buffer.page_bytes, chip.noc.l1_alignment);
  return buffer.page_bytes;
}

std::vector<Share> shares_of(const ChipSpec& chip, const Buffer& buffer) {
  std::vector<Share> shares;
  if (buffer.placement == Placement::kDramBank) {
    shares.push_back({memory_of_bank(chip, buffer.bank), 0, 1, buffer.pages});
  } else if (buffer.placement == Placement::kL1) {
    for (const CoreCoord core : buffer.cores) shares.push_back({chip.index_of(core), 0, 1, buffer.pages});
  } else {
    const std::uint32_t banks = buffer.in_dram() ? chip.dram.banks : chip.core_count();
    for (std::uint32_t bank = 0; bank < banks && bank < buffer.pages; ++bank) {
      shares.push_back({buffer.in_dram() ? memory_of_bank(chip, bank) : MemoryId{bank}, bank, banks,
                        ceil_div(buffer.pages - bank, banks)});
    }
  }
  return shares;
}

std::pair<MemoryId, std::uint64_t> locate_page(const ChipSpec& chip, const Buffer& buffer, std::uint64_t page) {
  const auto at_row = [&](MemoryId memory, std::uint64_t row) {
    return std::pair(memory, buffer.address + row * page_stride(chip, buffer));
  };
  switch (buffer.placement) {
    case Placement::kDramBank: return at_row(memory_of_bank(chip, buffer.bank), page);
    case Placement::kL1: return at_row(chip.index_of(buffer.cores.front()), page);
    case Placement::kL1Interleaved: return at_row(page % chip.core_count(), page / chip.core_count());
    default: return at_row(memory_of_bank(chip, page % chip.dram.banks), page / chip.dram.banks);
  }
}

void assign_addresses(const ChipSpec& chip, Program& program) {
  assign_dram(chip, program);
  const std::uint32_t room = chip.l1_bytes - program.l1_kept_bytes;
  for (const std::uint64_t gap : {8192, 2048, 256, 64, 0}) {
    const auto [core, end] = assign_l1(chip, program, gap);
    if (end <= room) break;
    if (gap != 0) continue;
    throw InputError(fmt::format("the buffers of core {} do not fit in L1: they end at {} bytes of {}\n{}", core.name(),
                                 end, room, l1_map_text(chip, l1_map(chip, program, core))));
  }
  check_fixed_addresses(chip, program);
}

std::uint64_t dram_end(const ChipSpec& chip, const Program& program) {
  std::uint64_t end = program.dram_start;
  for (const Buffer& buffer : program.buffers) {
    if (buffer.in_dram()) end = std::max(end, buffer.address + bytes_of(chip, buffer, shares_of(chip, buffer).front()));
  }
  return round_up(end, kAlignment);
}

std::vector<Region> l1_map(const ChipSpec& chip, const Program& program, CoreCoord core) {
  std::vector<Region> map;
  for (const CircularBufferSpec& buffer : program.circular_buffers) {
    if (buffer.shares || !contains(buffer.cores, core)) continue;
    map.push_back({.begin = buffer.address,
                   .end = buffer.address + buffer.bytes(),
                   .kind = RegionKind::kCircularBuffer,
                   .name = buffer.name,
                   .index = buffer.index,
                   .page_stride = buffer.page_bytes});
  }
  for (const Buffer& buffer : program.buffers) {
    if (buffer.in_dram()) continue;
    for (const Share& share : shares_of(chip, buffer)) {
      if (share.memory != chip.index_of(core)) continue;
      map.push_back({buffer.address, buffer.address + bytes_of(chip, buffer, share), RegionKind::kBuffer, buffer.name,
                     0, buffer.read_only});
    }
  }
  std::ranges::stable_sort(map, {}, &Region::begin);
  return map;
}

std::string l1_map_text(const ChipSpec& chip, const std::vector<Region>& map) {
  std::string text = fmt::format("  {:#08x} {:>9} B  firmware, semaphores and arguments\n", 0, chip.l1_reserved_bytes);
  std::uint64_t used = chip.l1_reserved_bytes;
  for (const Region& region : map) {
    used += region.end - region.begin;
    text += fmt::format("  {:#08x} {:>9} B  {}{}\n", region.begin, region.end - region.begin, region.title(),
                        region.end > chip.l1_bytes ? "  <- past the end of L1" : "");
  }
  return text + fmt::format("  {:>8} {:>9} B  of {} ({:.0f}%)", "in all", used, chip.l1_bytes,
                            100.0 * static_cast<double>(used) / chip.l1_bytes);
}

}  // namespace attnsim::tensix
