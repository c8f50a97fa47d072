// Judges whether an access stays inside a buffer, and says where a stray one may have been meant to go.
#pragma once

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

struct Range {
  std::uint64_t begin;
  std::uint64_t end;
};

/// Raises `out_of_bounds` or `cb_overrun` unless the range lies within one region. Returns that region, or null.
const Region* check_bounds(World& world, const ChipMemory& memory, Range range, bool writes, Origin origin);

/// Explains an access to L1 that uses the address of a buffer in DRAM. Returns nothing for any other address.
std::optional<Diagnosis> dram_mix_up(const World& world, std::uint64_t address, std::string_view does);

/// "buffer 'x' at 0x1a000", for the first region at or above the address.
std::string what_lies_at(const ChipMemory& memory, std::uint64_t address);

}  // namespace attnsim::tensix
