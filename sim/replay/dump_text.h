#pragma once

#include "sim/result/result.h"

namespace attnsim {

/// What Machine::dump gave, for a terminal.
std::string dump_text(const Json& dump);

}  // namespace attnsim
