// The unpacker's reads of L1 and the packer's writes, with their checks.
#pragma once

#include "models/tensix/compute/operations.h"
#include "models/tensix/core/core.h"

namespace attnsim::tensix {

// In a timing-only run `tile` is null.

void unpack_tile(Core& core, const StoredTile& stored, const Clock& clock, trace::SiteId site, Tile* tile);

void pack_tile(Core& core, const Pack& step, const Clock& clock, trace::SiteId site, const Tile* tile);

}  // namespace attnsim::tensix
