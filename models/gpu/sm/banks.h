// The 32 banks of shared memory.
#pragma once

#include <cstdint>
#include <span>

namespace attnsim::gpu {

/// The passes through the banks that a warp takes on average, when each thread touches `bytes_each` at its address.
double bank_wavefronts(std::span<const std::uint32_t> addresses, std::uint32_t bytes_each);

}  // namespace attnsim::gpu
