// ExecuTorch's Triton attention, as Triton's compiler schedules it.
#pragma once

#include "kernels/gpu/triton_sdpa/sdpa_config.h"
#include "models/gpu/tile/api/launch.h"

namespace attnsim::triton {

/// The tensors are dense [batch][heads][length][head_dim], and the mask is a byte for each [batch][q_len][kv_len].
struct Sdpa {
  Compiled code;
  std::uint32_t batch = 0;
  std::uint32_t heads = 0;
  std::uint32_t q_len = 0;
  std::uint32_t kv_len = 0;
  std::uint32_t head_dim = 0;
  bool causal = false;
  bool masks_tail = false;  ///< The repair that the kernel for powers of two lacks.
  gpu::Global query;
  gpu::Global key;
  gpu::Global value;
  gpu::Global mask;
  gpu::Global output;

  /// Keys past the end that enter the softmax's denominator with a score of 0.
  std::uint32_t phantom_keys() const;
};

gpu::Launch sdpa_launch(const Sdpa& problem);

}  // namespace attnsim::triton
