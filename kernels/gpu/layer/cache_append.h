// Puts each sequence's new keys and values into the cache, at its last position.
#pragma once

#include "kernels/gpu/common/matrix_buffers.h"
#include "kernels/gpu/sdk/attention.h"

namespace attnsim {

/// `keys` and `values` have a row for each sequence, with the heads side by side.
gpu::Launch append_launch(const std::string& name, const gpu::Attention& attention, const DeviceMatrix& keys,
                          const DeviceMatrix& values);

/// Reads those rows back from one of the caches, whose heads are `dim` wide.
Array read_appended(gpu::World& world, const gpu::Attention& attention, gpu::Global cache, std::uint32_t dim);

}  // namespace attnsim
