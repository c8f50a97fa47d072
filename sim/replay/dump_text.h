#pragma once

#include "sim/result/result.h"

namespace attnsim {

/// The result of Machine::dump as text for a terminal.
std::string dump_text(const Json& dump);

}  // namespace attnsim
