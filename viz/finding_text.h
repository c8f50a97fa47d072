// Findings for a terminal, in the manner of a compiler's errors.
#pragma once

#include "traces/events/finding.h"
#include "traces/hang/hang.h"

namespace attnsim::viz {

/// The findings, with the explanation of a hang in place of its `deadlock` findings. Empty if there is nothing to say.
std::string faults_text(const std::vector<trace::Finding>& findings, const trace::HangReport& hang);

}  // namespace attnsim::viz
