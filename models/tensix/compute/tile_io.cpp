#include "models/tensix/compute/tile_io.h"

#include "models/common/numbers/codec.h"
#include "models/tensix/memory/access_check.h"

namespace attnsim::tensix {
namespace {

using TileBytes = std::array<std::uint8_t, kMaxTileBytes>;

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

void check(Core& core, const StoredTile& stored, AccessKind kind, const Clock& clock, trace::SiteId site) {
  if (!stored.checked || !core.world().check_ordering) return;
  const Access access = {.kind = kind, .granted = stored.granted, .stamp = Stamp::of(clock), .site = site};
  for_each_run(stored, core.l1().size(), [&](std::uint64_t address, std::uint32_t /*offset*/, std::uint32_t size) {
    check_order(core.world(), core.l1(), {address, address + size}, access, clock);
  });
}

void read_tile(ChipMemory& l1, const StoredTile& stored, Tile& tile) {
  alignas(64) TileBytes bytes;
  const bool is_plain = stored.row_stride == 0 && stored.checked;
  if (const auto* view =
          is_plain ? l1.bytes.view_if_defined(stored.address, {bytes.data(), stored.format().bytes()}) : nullptr) {
    tile.undefined.fill(0);
    return decode_tile(stored.format(), view, tile);
  }
  TileBytes undefined;
  if (stored.row_stride != 0 || !stored.checked) {
    bytes.fill(0);
    undefined.fill(0xFF);
  }
  for_each_run(stored, l1.size(), [&](std::uint64_t address, std::uint32_t offset, std::uint32_t size) {
    l1.bytes.read(address, {&bytes[offset], size}, {&undefined[offset], size});
  });
  decode_tile(stored.format(), bytes.data(), tile);
  decode_undefined(stored.format(), undefined.data(), tile);
}

void write_tile(ChipMemory& l1, const StoredTile& stored, const Tile& tile) {
  alignas(64) TileBytes bytes;
  TileBytes undefined;
  encode_tile(stored.format(), Rounding::kPacker, tile, bytes.data());
  const bool has_undefined = tile.has_undefined();
  if (has_undefined) encode_undefined(stored.format(), tile, undefined.data());
  for_each_run(stored, l1.size(), [&](std::uint64_t address, std::uint32_t offset, std::uint32_t size) {
    l1.bytes.write(address, {&bytes[offset], size}, {&undefined[offset], has_undefined ? size : 0});
  });
}

void keep_only(ReduceAxis axis, Tile& tile) {
  for (std::uint32_t row = 0; row < kTileSide; ++row) {
    const bool keeps_row = axis == ReduceAxis::kRow || row == 0;
    const std::uint32_t kept = keeps_row ? (axis == ReduceAxis::kColumn ? kTileSide : 1) : 0;
    std::fill(&tile.at(row, 0) + kept, &tile.at(row, 0) + kTileSide, 0.0F);
    tile.undefined[row] &= (std::uint64_t{1} << kept) - 1;
  }
}

}  // namespace

void unpack_tile(Core& core, const StoredTile& stored, const Clock& clock, trace::SiteId site, Tile* tile) {
  check(core, stored, AccessKind::kRead, clock, site);
  if (tile == nullptr) return;
  read_tile(core.l1(), stored, *tile);
  if (stored.data == DataFormat::kFp32) truncate_to_tf32(*tile);
}

[[gnu::noinline]] void pack_tile(Core& core, const Pack& step, const Clock& clock, trace::SiteId site,
                                 const Tile* tile) {
  ChipMemory& l1 = core.l1();
  check(core, step.target, AccessKind::kWrite, clock, site);
  if (tile == nullptr) {
    for_each_run(step.target, l1.size(), [&](std::uint64_t address, std::uint32_t /*offset*/, std::uint32_t size) {
      l1.bytes.refer(address, size, nullptr, 0);
    });
  } else if (step.accumulate || step.keep_only) {
    Tile packed = *tile;
    if (step.keep_only) keep_only(*step.keep_only, packed);
    if (step.accumulate) {
      Tile held;
      read_tile(l1, step.target, held);
      apply({.function = VectorFunction::kAdd}, packed, held, packed);
    }
    write_tile(l1, step.target, packed);
  } else {
    write_tile(l1, step.target, *tile);
  }
  l1.changed();
}

}  // namespace attnsim::tensix
