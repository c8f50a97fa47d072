// Judges a kernel's attention output against the reference, and against the error that rounding explains.
#pragma once

#include <optional>
#include <string>

#include "kernels/workloads/attention/reference.h"
#include "kernels/workloads/check/check.h"

namespace attnsim {

/// `result` is shaped as empty_output's.
Check compare_attention(const Workload& work, const Array& result, const AttentionReference& reference);

/// Names the first row that is not finite where the reference is.
std::optional<std::string> first_non_finite_row(const Array& result, const Array& reference);

}  // namespace attnsim
