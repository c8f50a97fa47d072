#pragma once

#include "kernels/attention/workload.h"

namespace attnsim {

/// Zeros, [batch, heads, longest q_len, v_head_dim].
Array empty_output(const Workload& work);

/// softmax(Q K^T / sqrt(head_dim)) V as the textbook has it, with Eigen, sharing no arithmetic with the models.
/// It starts from the values as memory holds them, so a format's rounding of the inputs is not counted as error.
Array reference_attention(const Workload& work);

}  // namespace attnsim
