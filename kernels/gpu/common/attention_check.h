// The check of a GPU kernel's attention output.
#pragma once

#include "kernels/workloads/attention/mask.h"
#include "kernels/workloads/attention/workload.h"
#include "kernels/workloads/check/check.h"

namespace attnsim {

/// A kernel must round its weights and its output to bf16. It may also round its scaled queries or its scores, and gets
/// the wider tolerance of that only if its output shows that it does.
Check check_attention(const Workload& work, const Array& result, const Mask* mask = nullptr);

}  // namespace attnsim
