// Turns a block's operations into launches, fused as serving engines fuse them.
//
// The residual stream enters and leaves a layer as two addends, which the next norm adds. So a block's first norm adds
// two halves of the input, and a layer's last addition is left to whoever reads the output.
#pragma once

#include "kernels/gpu/operations/lowered_block.h"

namespace attnsim {

/// Adds the block's buffers and launches to `program`. Throws InputError or NotModelled.
LoweredBlock lower_block(Block block, const GpuPlanContext& context, gpu::Program& program);

}  // namespace attnsim
