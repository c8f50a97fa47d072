// The check of a GPU kernel's attention output.
#pragma once

#include "kernels/attention/mask.h"
#include "kernels/attention/workload.h"
#include "kernels/plan/check.h"

namespace attnsim {

/// A kernel must round its weights and its output to bf16. It may also round its scaled queries or its scores, and gets
/// the wider tolerance of that only if its output shows that it does.
Check check_attention(const Workload& work, const Array& result, const Mask* mask = nullptr);

}  // namespace attnsim
