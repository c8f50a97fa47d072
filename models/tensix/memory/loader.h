#pragma once

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

/// Makes the chip's memories, with the program's regions and initial contents.
/// Returns objects that the memories refer to.
std::vector<std::unique_ptr<Content>> load_memories(World& world, const Program& program,
                                                    std::vector<std::unique_ptr<ChipMemory>>& memories);

}  // namespace attnsim::tensix
