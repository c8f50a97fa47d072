// The small kernels that work on each head by itself. One launch takes several matrices with the same rows.
#pragma once

#include <vector>

#include "kernels/gpu/elementwise/row_launch.h"

namespace attnsim::rowwise {

struct HeadNorm {
  DeviceMatrix input;
  DeviceMatrix gains;  ///< One row, as wide as a head.
  ScaledMatrix output;
  double epsilon = 0;
};

gpu::Launch head_norm_launch(const std::string& name, const std::vector<HeadNorm>& norms);

/// Each of the output's heads is that head of `left`, and then that of `right`.
struct HeadJoin {
  DeviceMatrix left;
  DeviceMatrix right;
  DeviceMatrix output;
  std::uint32_t heads = 1;
};

gpu::Launch join_launch(const std::string& name, const std::vector<HeadJoin>& joins);

}  // namespace attnsim::rowwise
