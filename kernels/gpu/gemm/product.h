// What other kernels call to multiply by weights: one product, or several of one shape in one persistent launch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/gpu/common/matrix_buffers.h"
#include "kernels/gpu/gemm/gemm_tiling.h"
#include "kernels/gpu/gemm/stored_weights.h"

namespace attnsim::gemm {

/// Rows that share a matrix of weights: an expert's tokens, or a head's.
struct Problem {
  std::uint32_t matrix = 0;  ///< Also the row of the bias.
  std::uint32_t input_column = 0;
  std::uint32_t result_column = 0;
  /// Of one length. Without them, all the input's rows in order.
  std::vector<std::uint32_t> input_rows;
  std::vector<std::uint32_t> result_rows;
};

/// result = input x weights + bias.
struct Product {
  /// Of the format's `input()`. Its rows start on multiples of 16 bytes, and are finite up to `input_columns(k)`.
  DeviceMatrix input;
  float input_scale = 1;  ///< An input of e4m3 holds the values divided by this.
  StoredWeights weights;
  std::optional<DeviceMatrix> bias;  ///< bf16, [matrices, n].
  DeviceMatrix result;               ///< bf16.
  std::vector<Problem> problems;     ///< Without any, all the rows and the first matrix.
};

/// Adds the scratch buffers, and one or two launches of that name. Throws InputError.
Tiling add_product(gpu::Program& program, const std::string& name, const Product& product, const gpu::ChipSpec& chip,
                   const TilingChoices& choices = {});

}  // namespace attnsim::gemm
