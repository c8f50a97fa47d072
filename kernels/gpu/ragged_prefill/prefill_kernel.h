// TVM's prefill attention over ragged sequences: persistent CTAs of 128 threads, in fp32 on CUDA cores.
#pragma once

#include "kernels/gpu/ragged_prefill/prefill_schedule.h"
#include "kernels/gpu/sdk/attention.h"
#include "models/gpu/tile/api/launch.h"

namespace attnsim::ragged {

struct Problem {
  /// Its tensors are [token][head][dim], with the sequences end to end.
  gpu::Attention attention;
  Schedule schedule;
  double rope_theta = 0;
  gpu::Global starts;    ///< Two rows: each sequence's first query token and first key token, and then the totals.
  gpu::Global log_sums;  ///< Floats of base 2, [token][head].
};

gpu::Launch prefill_launch(const Problem& problem);

}  // namespace attnsim::ragged
