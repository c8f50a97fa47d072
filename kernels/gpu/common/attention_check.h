// The check of a GPU kernel's attention output.
#pragma once

#include "kernels/workloads/attention/check/precision.h"
#include "kernels/workloads/attention/mask.h"
#include "kernels/workloads/attention/workload.h"
#include "kernels/workloads/check/check.h"

namespace attnsim {

/// A kernel must round its weights to the cache's format, and its output to bf16.
Precision attention_precision(const Workload& work);

/// Beyond `attention_precision`, a kernel may also round its scaled queries or its scores, and gets
/// the wider tolerance of that only if its output shows that it does.
Check check_attention(const Workload& work, const Array& result, const Mask* mask = nullptr);

}  // namespace attnsim
