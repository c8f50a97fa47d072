// The unpacker's reads of L1 and the packer's writes. What lies past `l1_bytes` is left out.
#pragma once

#include "models/common/memory/memory.h"
#include "models/tensix/compute/operations.h"

namespace attnsim::tensix {

/// Calls `action(address, offset in the tile's bytes, size)` for each run of the tile in L1.
template <typename Action>
void for_each_run(const StoredTile& stored, std::uint64_t l1_bytes, Action action) {
  const auto if_in_l1 = [&](std::uint64_t address, std::uint32_t offset, std::uint32_t size) {
    if (address + size <= l1_bytes) action(address, offset, size);
  };
  if (stored.row_stride == 0) return if_in_l1(stored.address, 0, stored.format().bytes());
  const std::uint32_t value_bytes = stored_bytes(stored.data, 1);
  for (std::uint32_t row = 0; row < stored.rows; ++row) {
    for (const std::uint32_t column : {0U, kFaceSide}) {
      if_in_l1(stored.address + std::uint64_t{row} * stored.row_stride + column * value_bytes,
               stored_index(row, column) * value_bytes, kFaceSide * value_bytes);
    }
  }
}

void unpack_tile(Slice source, TileFormat format, Tile& tile);
void unpack_tile(Memory& l1, std::uint64_t l1_bytes, const StoredTile& stored, Tile& tile);
void pack_tile(Memory& l1, std::uint64_t l1_bytes, const Pack& step, const Tile& tile);
/// A pack in a timing-only run: marks the target's bytes as not computed.
void skip_pack(Memory& l1, std::uint64_t l1_bytes, const StoredTile& target);

}  // namespace attnsim::tensix
