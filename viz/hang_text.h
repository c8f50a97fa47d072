// The explanation of a hang, for a terminal.
#pragma once

#include <string>

#include "traces/hang/hang.h"

namespace attnsim::viz {

/// At most 30 lines of at most 120 columns, however many actors wait. Empty if none does.
std::string hang_text(const trace::HangReport& report);

}  // namespace attnsim::viz
