// The small kernels of a layer. A thread takes eight bf16 values at a time, with 16-byte loads and stores.
#pragma once

#include "kernels/gpu/common/matrix_buffers.h"

namespace attnsim::rowwise {

struct Norm {
  DeviceMatrix input;
  DeviceMatrix gains;  ///< One row.
  DeviceMatrix output;
  double epsilon = 0;
  /// If given, it is added to the input first, and the sum is stored as well.
  DeviceMatrix residual;
  DeviceMatrix sum;
};

/// RMSNorm, with a CTA for each row.
gpu::Launch norm_launch(const std::string& name, const Norm& norm);

/// For each row: the cosine and the sine for each pair of a head, side by side.
Matrix rope_table(std::uint32_t rows, std::uint32_t head_dim,
                  const std::function<double(std::uint32_t row, std::uint32_t pair)>& angle);
/// Turns neighbouring pairs of columns. The outputs take the input's columns in turn.
gpu::Launch rope_launch(const std::string& name, const DeviceMatrix& input, const DeviceMatrix& table,
                        const std::vector<DeviceMatrix>& outputs);

gpu::Launch add_launch(const std::string& name, const DeviceMatrix& left, const DeviceMatrix& right,
                       const DeviceMatrix& output);
/// SiLU of the first half of each row, times the second half.
gpu::Launch silu_gate_launch(const std::string& name, const DeviceMatrix& input, const DeviceMatrix& output);

}  // namespace attnsim::rowwise
