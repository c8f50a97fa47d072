// What the small kernels share. A thread takes eight values at a time, with 16-byte loads and stores of bf16.
#pragma once

#include <fmt/core.h>

#include <string>

#include "kernels/gpu/common/matrix_buffers.h"

namespace attnsim::rowwise {

/// The values that a warp group takes at a time.
inline constexpr std::uint32_t kRun = 8 * gpu::kGroupThreads;
inline constexpr std::uint32_t kMostGroups = 8;
inline constexpr gpu::Instructions kAddresses = {.alu = 8, .scalar = 12};
/// Five shuffles, each added to a running sum.
inline constexpr gpu::Instructions kWarpSum = {.memory = 5, .wavefronts = 5, .scalar = 30};

/// A matrix that holds each value divided by `scale`, which brings the values into the range of e4m3.
struct ScaledMatrix : DeviceMatrix {
  float scale = 1;
};

/// A launch that still lacks its body.
inline gpu::Launch row_launch(const std::string& name, std::uint64_t ctas, std::uint32_t groups) {
  gpu::Launch launch = {.name = name, .ctas = ctas, .groups = {}, .registers = 32};
  for (std::uint32_t i = 0; i < groups; ++i) launch.groups.push_back(fmt::format("warps{}", i));
  return launch;
}

}  // namespace attnsim::rowwise
