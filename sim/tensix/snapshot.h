// The state of a chip that has stopped: processors, buffers, semaphores and transfers in flight.
#pragma once

#include "models/tensix/chip.h"
#include "sim/result/result.h"

namespace attnsim {

/// The state of every core, or only of `only_core`, which is "x,y".
Json snapshot_json(tensix::Chip& chip, const std::string& only_core);
std::string snapshot_text(const Json& snapshot);

/// `request` is "x,y:NAME" for a whole buffer as bytes, "x,y:NAME[PAGE]" for a page of a circular buffer as a tile,
/// or "x,y:ADDRESS+BYTES". Undefined bytes are "??" and undefined values null. Throws InputError.
Json dump_json(tensix::Chip& chip, const std::string& request);

}  // namespace attnsim
