// Chosen bytes or tiles of an L1.
#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "models/common/numbers/codec.h"
#include "sim/tensix/snapshot.h"

namespace attnsim {
namespace {

Json bytes_at(tensix::ChipMemory& l1, std::uint64_t address, std::uint64_t size) {
  std::vector<std::uint8_t> bytes(size);
  std::vector<std::uint8_t> undefined(size);
  l1.bytes.read(address, bytes, undefined);
  std::string hex;
  for (std::size_t i = 0; i < size; ++i) hex += undefined[i] != 0 ? "??" : fmt::format("{:02x}", bytes[i]);
  return {{"address", address}, {"bytes", hex}};
}

/// Reads a 32-bit integer exactly, which decoding the tile to floats would not.
template <typename Word>
Word word_at(const std::vector<std::uint8_t>& bytes, std::size_t index) {
  Word word = 0;
  std::memcpy(&word, &bytes[index * sizeof word], sizeof word);
  return word;
}

Json tile_at(tensix::ChipMemory& l1, std::uint64_t address, TileFormat format) {
  std::vector<std::uint8_t> bytes(format.bytes());
  std::vector<std::uint8_t> undefined(format.bytes());
  l1.bytes.read(address, bytes, undefined);
  Tile tile;
  decode_tile(format, bytes.data(), tile);
  decode_undefined(format, undefined.data(), tile);
  Json rows = Json::array();
  for (std::uint32_t row = 0; row < format.rows; ++row) {
    Json& values = rows.emplace_back(Json::array());
    for (std::uint32_t column = 0; column < kTileSide; ++column) {
      const float value = tile.at(row, column);
      Json defined = std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
      if (format.data == DataFormat::kInt32) defined = word_at<std::int32_t>(bytes, stored_index(row, column));
      if (format.data == DataFormat::kUint32) defined = word_at<std::uint32_t>(bytes, stored_index(row, column));
      values.push_back(((tile.undefined[row] >> column) & 1U) != 0 ? Json() : defined);
    }
  }
  return {{"address", address}, {"tile", rows}};
}

Json contents(tensix::Chip& chip, tensix::CoreCoord core, const std::string& what) {
  tensix::ChipMemory& l1 = chip.memory(chip.world().spec.index_of(core));
  std::vector<std::string> names;
  for (const tensix::Region& region : l1.regions()) {
    if (region.name == what) return bytes_at(l1, region.begin, region.end - region.begin);
    names.push_back(region.name);
  }
  for (const tensix::CircularBufferSpec& buffer : chip.program().circular_buffers) {
    if (!what.starts_with(buffer.name + "[") || !what.ends_with(']') || std::ranges::count(buffer.cores, core) == 0)
      continue;
    const std::string page = what.substr(buffer.name.size() + 1, what.size() - buffer.name.size() - 2);
    const std::uint64_t address =
        buffer.address + integer_within(page, 0, buffer.pages - 1, "the page of --dump") * buffer.page_bytes;
    return buffer.page_bytes < buffer.format.bytes() ? bytes_at(l1, address, buffer.page_bytes)
                                                     : tile_at(l1, address, buffer.format);
  }
  const std::vector<std::string> range = split(what, "+");
  if (range.size() != 2)
    throw InputError(fmt::format("--dump: core {} has no buffer '{}'{}", core.name(), what, suggestion(what, names)));
  const auto size = static_cast<std::int64_t>(l1.size());
  const std::int64_t address = integer_within(range[0], 0, size - 1, "the address of --dump");
  return bytes_at(l1, address, integer_within(range[1], 1, size - address, "the length of --dump"));
}

}  // namespace

Json dump_json(tensix::Chip& chip, const std::string& request) {
  const tensix::ChipSpec& spec = chip.world().spec;
  const std::size_t colon = request.find(':');
  for (std::uint32_t index = 0; colon != std::string::npos && index < spec.core_count(); ++index) {
    if (spec.core_at(index).name() != request.substr(0, colon)) continue;
    Json json = {{"request", request}};
    json.update(contents(chip, spec.core_at(index), request.substr(colon + 1)));
    return json;
  }
  throw InputError(fmt::format(
      "--dump takes x,y:NAME, x,y:NAME[PAGE] or x,y:ADDRESS+BYTES for a core of the chip, not '{}'", request));
}

}  // namespace attnsim
