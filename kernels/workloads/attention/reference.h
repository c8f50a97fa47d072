// Attention as the textbook has it, computed with Eigen. It shares no arithmetic with the models.
#pragma once

#include "kernels/workloads/attention/check/precision.h"
#include "kernels/workloads/attention/mask.h"
#include "kernels/workloads/attention/workload.h"

namespace attnsim {

/// Zeros, [batch, heads, longest q_len, v_head_dim].
Array empty_output(const Workload& work);

/// Roundings to bf16 that the reference is to copy from a kernel, in their order. A factor of 0 means none.
struct ExtraRounding {
  float query_factor = 0;    ///< Of the scaled queries times this.
  bool of_products = false;  ///< Of the scores before they are scaled.
  float score_factor = 0;    ///< Of the scaled scores times this.
};

struct AttentionReference {
  Array output;                       ///< Shaped as empty_output's.
  std::vector<RowRounding> rounding;  ///< For each of its rows.
  bool is_masked = false;
};

/// softmax(Q K^T x scale) V, with any soft-cap and sinks, and the error that `precision` is expected to leave in it. It
/// starts from the values as memory holds them, so a format's rounding of the inputs is not counted as error. A query
/// that `mask` leaves no key gives zeros.
AttentionReference reference_attention(const Workload& work, const Precision& precision, const Mask* mask = nullptr,
                                       const ExtraRounding& extra = {});

}  // namespace attnsim
