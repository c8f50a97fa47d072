// The chip as the report draws it.
#pragma once

#include "sim/tensix/profile.h"

namespace attnsim {

void add_tensix_hardware(const tensix::ChipSpec& chip, const tensix::Program& program, const Result& result,
                         Json& json);

}  // namespace attnsim
