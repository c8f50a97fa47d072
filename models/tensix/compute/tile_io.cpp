#include "models/tensix/compute/tile_io.h"

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/codec.h"

namespace attnsim::tensix {
namespace {

using TileBytes = std::array<std::uint8_t, kMaxTileBytes>;

void decode_defined(TileFormat format, const std::uint8_t* bytes, Tile& tile) {
  tile.undefined = {};
  decode_tile(format, bytes, tile);
}

void write_tile(Memory& l1, std::uint64_t l1_bytes, const StoredTile& stored, const Tile& tile) {
  alignas(64) TileBytes bytes;
  TileBytes undefined;
  encode_tile(stored.format(), Rounding::kPacker, tile, bytes.data());
  const bool has_undefined = tile.has_undefined();
  if (has_undefined) encode_undefined(stored.format(), tile, undefined.data());
  for_each_run(stored, l1_bytes, [&](std::uint64_t address, std::uint32_t offset, std::uint32_t size) {
    l1.write(address, {&bytes[offset], size}, {&undefined[offset], has_undefined ? size : 0});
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

void unpack_tile(Slice source, TileFormat format, Tile& tile) {
  alignas(64) TileBytes bytes;
  source.content->generate(source.offset, {bytes.data(), format.bytes()});
  decode_defined(format, bytes.data(), tile);
}

void unpack_tile(Memory& l1, std::uint64_t l1_bytes, const StoredTile& stored, Tile& tile) {
  if (const auto* view = stored.is_plain() ? l1.view_if_defined(stored.address, stored.extent()) : nullptr)
    return decode_defined(stored.format(), view, tile);
  alignas(64) TileBytes bytes;
  TileBytes undefined;
  if (!stored.is_plain()) {
    bytes.fill(0);
    undefined.fill(0xFF);
  }
  for_each_run(stored, l1_bytes, [&](std::uint64_t address, std::uint32_t offset, std::uint32_t size) {
    l1.read(address, {&bytes[offset], size}, {&undefined[offset], size});
  });
  decode_tile(stored.format(), bytes.data(), tile);
  decode_undefined(stored.format(), undefined.data(), tile);
}

void pack_tile(Memory& l1, std::uint64_t l1_bytes, const Pack& step, const Tile& tile) {
  if (!step.accumulate && !step.keep_only) return write_tile(l1, l1_bytes, step.target, tile);
  Tile packed = tile;
  if (step.keep_only) keep_only(*step.keep_only, packed);
  if (step.accumulate) {
    Tile held;
    unpack_tile(l1, l1_bytes, step.target, held);
    // The packer converts its value, ties away from zero, and then L1 adds it, ties to even (as in tenstorrent/ttsim).
    const bool is_bf16 = step.target.format().data == DataFormat::kBf16;
    if (is_bf16) {
      for (float& value : packed.values) value = from_bf16(bf16_as_packed(value));
    }
    apply({.function = VectorFunction::kAdd}, packed, held, packed);
    if (is_bf16) {
      for (float& value : packed.values) value = from_bf16(bf16_nearest_even(value));
    }
  }
  write_tile(l1, l1_bytes, step.target, packed);
}

[[gnu::noinline]] void skip_pack(Memory& l1, std::uint64_t l1_bytes, const StoredTile& target) {
  for_each_run(target, l1_bytes, [&](std::uint64_t address, std::uint32_t /*offset*/, std::uint32_t size) {
    l1.refer(address, size, nullptr, 0);
  });
}

}  // namespace attnsim::tensix
