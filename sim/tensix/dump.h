// Chosen bytes or tiles of an L1.
#pragma once

#include "models/tensix/chip.h"
#include "sim/result/result.h"

namespace attnsim {

/// `request` is "x,y:NAME" for a whole buffer as bytes, "x,y:NAME[PAGE]" for a page of a circular buffer as a tile,
/// or "x,y:ADDRESS+BYTES". Undefined bytes are "??" and undefined values null. Throws InputError.
Json dump_json(tensix::Chip& chip, const std::string& request);

}  // namespace attnsim
