// The small kernels that work along whole rows: norms, RoPE, additions and gates.
#pragma once

#include <vector>

#include "kernels/gpu/elementwise/row_launch.h"
#include "kernels/workloads/layer/operations.h"

namespace attnsim::rowwise {

struct Norm {
  DeviceMatrix input;
  DeviceMatrix gains;  ///< One row.
  ScaledMatrix output;
  double epsilon = 0;
  /// If given, the norm is that of (input + residual) x sum_scale, which is stored in `sum` as well.
  DeviceMatrix residual;
  DeviceMatrix sum;
  float sum_scale = 1;
};

/// RMSNorm, with a CTA for each row.
gpu::Launch norm_launch(const std::string& name, const Norm& norm);

struct RopePart {
  DeviceMatrix input;
  DeviceMatrix output;
};

/// For each row: the cosine and the sine for each pair of a head, side by side.
Matrix rope_table(const Matrix& cosines, const Matrix& sines);
/// Turns neighbouring pairs of columns.
gpu::Launch rope_launch(const std::string& name, const DeviceMatrix& table, const std::vector<RopePart>& parts);

/// (left + right) x scale.
gpu::Launch add_launch(const std::string& name, const DeviceMatrix& left, const DeviceMatrix& right, float scale,
                       const DeviceMatrix& output);

struct Gate {
  DeviceMatrix gate;
  DeviceMatrix up;
  ScaledMatrix output;
  ops::GateFunction function = ops::GateFunction::kSilu;
  float limit = 0;
};

gpu::Launch gate_launch(const std::string& name, const Gate& gate);

/// Copies a matrix to one of another pitch or element.
gpu::Launch convert_launch(const std::string& name, const DeviceMatrix& input, const ScaledMatrix& output);

}  // namespace attnsim::rowwise
