// What a hung run was waiting for.
#pragma once

#include "models/gpu/tile/cta.h"

namespace attnsim::gpu {

/// For a run that can go no further: emits what each warp group waits for and who could supply it, and raises a
/// finding for each mbarrier that only lacks bytes.
void emit_stuck_groups(World& world, const std::vector<Cta*>& residents);

}  // namespace attnsim::gpu
