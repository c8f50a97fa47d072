// Puts the new tokens' keys and values into the cache, at the last `q_len` positions of each sequence.
#pragma once

#include <string>
#include <vector>

#include "kernels/gpu/common/matrix_buffers.h"
#include "kernels/gpu/sdk/attention.h"

namespace attnsim {

struct AppendedRows {
  DeviceMatrix rows;  ///< One for each new token, with the heads side by side.
  gpu::Global cache;
};

/// `parts` are the keys, and then the values if they have a cache of their own.
gpu::Launch append_launch(const std::string& name, const gpu::Attention& attention,
                          const std::vector<AppendedRows>& parts);

/// Reads those rows back from the cache.
Array read_appended(gpu::World& world, const gpu::Attention& attention, const AppendedRows& part);

}  // namespace attnsim
