// Initial contents for buffers.
#pragma once

#include <functional>
#include <memory>

#include "models/common/memory/memory.h"
#include "models/common/numbers/tile.h"

namespace attnsim {

/// Pages of `page_bytes`, each made by `fill` when it is read. `fill` must be pure and is given zeroed bytes.
std::shared_ptr<const Content> paged_content(std::uint32_t page_bytes,
                                             std::function<void(std::uint64_t page, std::uint8_t* bytes)> fill);

/// Tiles end to end. `fill` must be pure and is given a zeroed tile.
std::shared_ptr<const Content> tile_content(TileFormat format,
                                            std::function<void(std::uint64_t index, Tile& tile)> fill);

/// These bytes, and zeros after them.
std::shared_ptr<const Content> byte_content(std::vector<std::uint8_t> bytes);
std::shared_ptr<const Content> word_content(const std::vector<std::uint32_t>& words);

}  // namespace attnsim
