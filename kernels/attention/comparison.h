#pragma once

#include "kernels/attention/workload.h"
#include "kernels/plan/check.h"

namespace attnsim {

/// Query by query. Both arrays are shaped as empty_output's.
ErrorTally compare_attention(const Workload& work, const Array& result, const Array& reference, double tolerance);

}  // namespace attnsim
