// The state of a GPU that has stopped: warp groups, barriers, transfers in flight and shared memory.
#pragma once

#include "models/gpu/chip.h"
#include "sim/result/result.h"

namespace attnsim {

/// The state of every SM, or only of `only_core`, such as "sm3".
Json gpu_snapshot_json(const gpu::Chip& chip, const std::string& only_core);
std::string gpu_snapshot_text(const Json& snapshot);

/// `request` is "sm3:NAME" for an array's bytes, or "sm3:NAME[STAGE]" for a stage as bf16, of the SM's first CTA.
/// Throws InputError.
Json gpu_dump_json(const gpu::Chip& chip, const std::string& request);

}  // namespace attnsim
